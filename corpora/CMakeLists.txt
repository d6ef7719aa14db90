find_package(ICU REQUIRED COMPONENTS uc i18n)
gaussmith_folder(corpora USES base LIBRARIES ICU::uc ICU::i18n ZLIB::ZLIB nlohmann_json::nlohmann_json)
