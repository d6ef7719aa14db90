target_sources(gaussmith_kernels PRIVATE absent.cpp)
