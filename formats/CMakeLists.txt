find_library(openfst fst REQUIRED)

gaussmith_folder(formats USES am LIBRARIES ${openfst} nlohmann_json::nlohmann_json)
