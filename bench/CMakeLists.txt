find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
pkg_check_modules(guide_libraries REQUIRED IMPORTED_TARGET gumbo md4c-html sqlite3)

gaussmith_folder(bench USES recipes
  LIBRARIES nlohmann_json::nlohmann_json hwy::hwy ICU::uc ICU::i18n PkgConfig::guide_libraries ${CMAKE_DL_LIBS})
gaussmith_embed(gaussmith_bench tuning_guide.inc ${PROJECT_SOURCE_DIR}/docs/tuning.md)
