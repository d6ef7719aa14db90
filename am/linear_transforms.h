#pragma once

#include <optional>

#include "kernels/mixtures.h"
#include "kernels/statistics.h"

namespace gaussmith {

/// LDA: the `dimension` directions that best separate the labels, scaled to unit variance within them.
Matrix estimate_lda(const DiscriminantStatistics& statistics, int dimension);

/// MLLT: the square transform of features and means under which diagonal variances fit best.
/// Both statistics are of these mixtures on the same frames. Absent if those span too few directions.
std::optional<Matrix> estimate_mllt(const Mixtures& mixtures, const Statistics& statistics,
                                    const AdaptationStatistics& adaptation);

/// fMLLR: the affine transform, [D, D + 1], that makes the frames likeliest. Absent likewise.
std::optional<Matrix> estimate_fmllr(const AdaptationStatistics& statistics);

Matrix product(const Matrix& left, const Matrix& right);

/// Each row of `points`, multiplied by `transform`.
Matrix transformed(const Matrix& points, const Matrix& transform);

/// The affine transform that applies `first`, then `second`.
Matrix composed(const Matrix& first, const Matrix& second);

}  // namespace gaussmith
