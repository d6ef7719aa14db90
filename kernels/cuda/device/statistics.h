#pragma once

#include "kernels/cuda/device/operands.h"

namespace gaussmith::cuda {

/// Asks for the frames of some occupations to be added to the totals of their sets' components.
struct Summing {
  Gaussians gaussians;
  Work work;
  Span<const float> frames;
  Totals totals;
};

/// Shares each occupation out by its posteriors. `scales` is scratch, one for each place of the work.
void launch_posterior_sums(const Queue& queue, const Summing& summing, Span<const float> scores,
                           Span<float2> scales);

/// Gives each occupation to its best component. `nearest` is scratch, one for each place of the work.
void launch_nearest_sums(const Queue& queue, const Summing& summing, Span<const float> scores,
                         Span<int> nearest);

/// The same in one kernel, with no scores in device memory.
void launch_fused_kmeans(const Queue& queue, const Summing& summing, bool register_tiles);

}  // namespace gaussmith::cuda
