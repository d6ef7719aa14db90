gaussmith_folder(corpora USES base)
