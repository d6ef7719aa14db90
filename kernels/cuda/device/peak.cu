#include "kernels/cuda/device/arithmetic.cuh"
#include "kernels/cuda/device/peak.h"

namespace gaussmith::cuda {
namespace {

/// Independent chains hide the latency. The factor is a parameter so that nothing can be folded.
__global__ void __launch_bounds__(kThreads) multiply_adds(const float factor, const Span<float> results) {
  constexpr int kChains = 8;
  float chains[kChains];
#pragma unroll
  for (int i = 0; i < kChains; ++i) chains[i] = static_cast<float>(thread_index() + i);
#pragma unroll 32
  for (int step = 0; step < kPeakMultiplyAdds / kChains; ++step) {
#pragma unroll
    for (float& chain : chains) chain = __fmaf_rn(chain, factor, 1);
  }
  float sum = 0;
#pragma unroll
  for (const float chain : chains) sum += chain;
  results[int64_t{blockIdx.x} * kThreads + thread_index()] = sum;
}

}  // namespace

void launch_multiply_adds(const Queue& queue, Span<float> results) {
  launch(queue, "multiply adds", multiply_adds, static_cast<unsigned>(results.size / kThreads), kThreads,
         -0.999F, results);
}

}  // namespace gaussmith::cuda
