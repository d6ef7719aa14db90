find_package(hwy REQUIRED)

gaussmith_folder(kernels USES base LIBRARIES hwy::hwy)
file(GLOB backends CONFIGURE_DEPENDS control/*.cpp cpu/*.cpp)
target_sources(gaussmith_kernels PRIVATE ${backends})

add_subdirectory(cuda)

# Only KissFFT's header template computes in double precision.
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
target_include_directories(gaussmith_kernels SYSTEM PRIVATE ${KISSFFT_INCLUDE_DIR})
