#pragma once

#include <cublas_v2.h>

#include "kernels/cuda/device/moments.h"
#include "kernels/cuda/gpu.h"

namespace gaussmith::cuda {

/// Matrix products in fp32: by cuBLAS, which is loaded at the first one, or else by a plain kernel.
class Products {
 public:
  explicit Products(Gpu& gpu) : gpu_(gpu) {}
  Products(const Products&) = delete;
  Products& operator=(const Products&) = delete;
  ~Products();

  /// Why cuBLAS cannot be used; empty if it can.
  const std::string& cublas_problem();
  void multiply(const Product& product);

 private:
  void start_cublas(void* library);
  void check_products();
  void multiply_with_cublas(const Product& product) const;

  Gpu& gpu_;
  std::once_flag loaded_;
  std::string problem_;
  cublasHandle_t handle_ = nullptr;
  decltype(&cublasDestroy_v2) destroy_ = nullptr;
  decltype(&cublasSgemmStridedBatched) multiply_ = nullptr;
};

}  // namespace gaussmith::cuda
