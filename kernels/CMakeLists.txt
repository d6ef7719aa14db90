find_package(hwy REQUIRED)

gaussmith_folder(kernels USES base LIBRARIES hwy::hwy)
file(GLOB backends CONFIGURE_DEPENDS control/*.cpp cpu/*.cpp)
target_sources(gaussmith_kernels PRIVATE ${backends})
# Every Highway target is one more compilation of each kernel. NEON << 1 is NEON without AES.
target_compile_definitions(gaussmith_kernels PUBLIC
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_NEON<<1|HWY_EMU128|HWY_SCALAR))")

add_subdirectory(cuda)

# Only KissFFT's header template computes in double precision.
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
target_include_directories(gaussmith_kernels SYSTEM PRIVATE ${KISSFFT_INCLUDE_DIR})
