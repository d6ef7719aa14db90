gaussmith_folder(formats USES am LIBRARIES nlohmann_json::nlohmann_json)
