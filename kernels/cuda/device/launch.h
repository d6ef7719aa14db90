#pragma once

#include <algorithm>

#include "kernels/cuda/device/span.h"
#include "kernels/cuda/status.h"

namespace gaussmith::cuda {

constexpr int kLanes = 32;
constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kLanes;

/// Where kernels are launched.
struct Queue {
  cudaStream_t stream;
  int multiprocessors;
};

template <typename Integer>
__host__ __device__ constexpr Integer tiles_for(Integer count, int64_t tile) {
  return static_cast<Integer>((count + tile - 1) / tile);
}

/// A grid with a column for each item. Its rows share out an item's tiles, and are only as many as
/// fill the device, since most items have far fewer tiles than the largest.
inline dim3 grid_for(const Queue& queue, int64_t items, int64_t most_tiles) {
  constexpr int64_t kBlocksPerMultiprocessor = 32;
  const int64_t rows = kBlocksPerMultiprocessor * queue.multiprocessors / std::max<int64_t>(items, 1);
  return {static_cast<unsigned>(items),
          static_cast<unsigned>(std::max<int64_t>(std::min(rows, most_tiles), 1))};
}

template <typename... Parameters, typename... Arguments>
void launch(const Queue& queue, const char* name, void (*kernel)(Parameters...), dim3 grid, int threads,
            const Arguments&... arguments) {
  if (grid.x == 0) return;
  const TraceRange range(name);
  cudaLaunchConfig_t shape{};
  shape.gridDim = grid;
  shape.blockDim = dim3(threads);
  shape.stream = queue.stream;
  check(cudaLaunchKernelEx(&shape, kernel, arguments...), name);
}

}  // namespace gaussmith::cuda
