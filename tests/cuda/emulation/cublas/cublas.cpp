// A module that the backend loads as it does the real library. It follows the column-major definition of
// sgemm and its rules for arguments, and knows nothing of how the backend lays matrices out.
#include <cublas_v2.h>

#include <algorithm>
#include <vector>

#include "tests/cuda/emulation/machine.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace emulation {
namespace {

/// op(X), of `rows` by `columns`.
struct Operand {
  const float* address;
  int rows;
  int columns;
  int leading;
  long long stride;
  bool transposed = false;

  bool valid() const {
    return rows >= 0 && columns >= 0 && leading >= std::max(1, transposed ? columns : rows);
  }
  int64_t index(int64_t row, int64_t column) const {
    return transposed ? column + row * leading : row + column * leading;
  }
  float* values(int matrix) const {
    return static_cast<float*>(
        device_bytes(address + matrix * stride, (index(rows - 1, columns - 1) + 1) * sizeof(float)));
  }
};

void multiply_one(float alpha, const Operand& a, const Operand& b, float beta, const Operand& c, int matrix) {
  const float* a_values = a.values(matrix);
  const float* b_values = b.values(matrix);
  float* c_values = c.values(matrix);
  if (status() != cudaSuccess) return;
  for (int column = 0; column < c.columns; ++column) {
    std::vector<float> sums(c.rows);
    for (int step = 0; step < a.columns; ++step) {
      const float factor = b_values[b.index(step, column)];
      for (int row = 0; row < c.rows; ++row) sums[row] += a_values[a.index(row, step)] * factor;
    }
    for (int row = 0; row < c.rows; ++row) {
      float& value = c_values[c.index(row, column)];
      value = alpha * sums[row] + (beta == 0 ? 0 : beta * value);
    }
  }
}

}  // namespace
}  // namespace emulation

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  if (!emulation::settings().cublas_starts) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t form_a,
                                         cublasOperation_t form_b, int m, int n, int k, const float* alpha,
                                         const float* a, int lda, long long stride_a, const float* b, int ldb,
                                         long long stride_b, const float* beta, float* c, int ldc,
                                         long long stride_c, int count) {
  const auto lock = emulation::lock_device();
  const emulation::Operand left{a, m, k, lda, stride_a, form_a == CUBLAS_OP_T};
  const emulation::Operand right{b, k, n, ldb, stride_b, form_b == CUBLAS_OP_T};
  const emulation::Operand out{c, m, n, ldc, stride_c};
  const bool outputs_overlap = count > 1 && stride_c <= out.index(m - 1, n - 1);
  if (!left.valid() || !right.valid() || !out.valid() || count < 0 || outputs_overlap) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  ++emulation::record().launches["cuBLAS"];
  emulation::enqueue(handle->stream, emulation::Task::kKernel, [=, scale = *alpha, kept = *beta] {
    for (int matrix = 0; matrix < count; ++matrix)
      emulation::multiply_one(scale, left, right, kept, out, matrix);
  });
  return CUBLAS_STATUS_SUCCESS;
}
