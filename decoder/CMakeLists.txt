gaussmith_folder(decoder USES am)
