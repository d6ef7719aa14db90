#pragma once

#include <cuda_runtime.h>

#include <cstdint>

// Everything in this folder is C++17, which every toolkit from CUDA 11.8 on compiles.
namespace gaussmith::cuda {

/// An array in device memory. Kernels reach memory in no other way, so that under emulation every
/// access is checked and counted.
template <typename T>
struct Span {
  Span() = default;
  __host__ __device__ Span(T* first, int64_t count) : data(first), size(count) {}
  template <typename Writable>
  __host__ __device__ Span(const Span<Writable>& other) : data(other.data), size(other.size) {}

  __host__ __device__ bool empty() const { return size == 0; }
  __host__ __device__ Span from(int64_t first) const { return {data + first, size - first}; }
  __host__ __device__ Span part(int64_t first, int64_t count) const { return {data + first, count}; }

  __device__ __forceinline__ T& operator[](int64_t index) const {
#ifdef CUDA_EMULATION
    return emulation::global_element(data, size, index);
#else
    return data[index];
#endif
  }

  T* data = nullptr;
  int64_t size = 0;
};

/// An array in shared memory, for the same reason.
#ifdef CUDA_EMULATION
using emulation::Shared;
#else
template <typename T, int kSize>
using Shared = T[kSize];
#endif

}  // namespace gaussmith::cuda
