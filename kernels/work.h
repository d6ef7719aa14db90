#pragma once

#include <cmath>

#include "kernels/spectra.h"

namespace gaussmith {

// The arithmetic that a job needs, whichever way a backend goes about it. Profiles and benchmarks
// count this alone, so a rate never flatters a kernel for work that it could have skipped.

/// Two multiply-adds a dimension for each pair of a frame and a Gaussian.
inline double scoring_flops(double pairs, int dimension) { return 4 * pairs * dimension; }

/// One multiply-add a dimension for each pair of a frame and a centroid.
inline double distance_flops(double pairs, int dimension) { return 2 * pairs * dimension; }

/// The usual 2.5 n log2(n) for a real FFT, then the bands and the cosine transform.
inline double cepstra_flops(double frames, const SpectralPlan& plan) {
  size_t products = plan.cosines.values().size();
  for (const SpectralPlan::Band& band : plan.bands) products += band.weights.size();
  return frames * (2.5 * plan.fft_size * std::log2(plan.fft_size) + 2 * static_cast<double>(products));
}

inline double float_bytes(double rows, int columns) { return sizeof(float) * rows * columns; }

}  // namespace gaussmith
