gaussmith_folder(decoder USES am LIBRARIES ZLIB::ZLIB)
