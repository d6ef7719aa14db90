find_package(yaml-cpp REQUIRED)

gaussmith_folder(recipes USES frontend corpora decoder formats LIBRARIES yaml-cpp nlohmann_json::nlohmann_json)
file(GLOB built_in CONFIGURE_DEPENDS *.yaml)
gaussmith_embed(gaussmith_recipes built_in_recipes.inc ${built_in})

add_subdirectory(mpi)
add_subdirectory(report)
