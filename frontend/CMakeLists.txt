gaussmith_folder(frontend USES kernels)
