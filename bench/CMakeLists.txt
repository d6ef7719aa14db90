gaussmith_folder(bench USES recipes LIBRARIES nlohmann_json::nlohmann_json)
