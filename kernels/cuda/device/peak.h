#pragma once

#include "kernels/cuda/device/launch.h"

namespace gaussmith::cuda {

constexpr int kPeakMultiplyAdds = 1 << 15;

/// A thread for each of `results`, a multiple of kThreads, does kPeakMultiplyAdds and little else.
void launch_multiply_adds(const Queue& queue, Span<float> results);

}  // namespace gaussmith::cuda
