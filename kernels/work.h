#pragma once

namespace gaussmith {

// The arithmetic that a job needs, whichever way a backend goes about it. Profiles and benchmarks
// count this alone, so a rate never flatters a kernel for work that it could have skipped.

/// Two multiply-adds a dimension for each pair of a frame and a Gaussian.
inline double scoring_flops(double pairs, int dimension) { return 4 * pairs * dimension; }

/// One multiply-add a dimension for each pair of a frame and a centroid.
inline double distance_flops(double pairs, int dimension) { return 2 * pairs * dimension; }

inline double float_bytes(double rows, int columns) { return sizeof(float) * rows * columns; }

}  // namespace gaussmith
