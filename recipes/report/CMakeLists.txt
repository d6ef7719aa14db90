pkg_check_modules(png REQUIRED IMPORTED_TARGET GLOBAL libpng)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(gaussmith_recipes PRIVATE ${sources})
target_link_libraries(gaussmith_recipes PRIVATE PkgConfig::png)
gaussmith_embed(gaussmith_recipes report_style.inc ${CMAKE_CURRENT_SOURCE_DIR}/style.css)
