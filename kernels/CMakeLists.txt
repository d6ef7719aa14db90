find_package(hwy REQUIRED)

gaussmith_folder(kernels USES base LIBRARIES hwy::hwy)
file(GLOB backends CONFIGURE_DEPENDS control/*.cpp cpu/*.cpp)
target_sources(gaussmith_kernels PRIVATE ${backends})

add_subdirectory(cuda)
