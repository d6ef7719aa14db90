#pragma once

#include <cmath>

namespace gaussmith {

// Multiples of one power of two add up exactly in a double while the total stays under 2^53 steps.
// So partial sums that are snapped to such a grid give the same total in any order: across threads,
// GPU atomics and MPI ranks. Past that range the total is merely rounded as any other sum would be.

/// For the sums of one Gaussian, in units of its own deviation: exact up to 2^33.
inline constexpr double kFineStep = 0x1p-20;
/// For sums over a whole speaker or corpus: exact up to 2^43.
inline constexpr double kCoarseStep = 0x1p-10;

inline double snap(double value, double step) { return std::rint(value / step) * step; }

}  // namespace gaussmith
