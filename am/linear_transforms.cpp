#include "am/linear_transforms.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <cmath>

#include "base/parallel.h"

namespace gaussmith {
namespace {

using Dense = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr int kMlltSweeps = 30;
constexpr int kFmllrSweeps = 15;
/// A matrix whose pivots differ by more than this is taken as singular.
constexpr double kLeastPivotRatio = 1e-9;

template <typename T>
Dense dense(const BasicMatrix<T>& matrix) {
  using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return Eigen::Map<const RowMajor>(matrix.data(), matrix.rows(), matrix.columns()).template cast<double>();
}

Matrix plain(const Dense& matrix) {
  Matrix values(matrix.rows(), static_cast<int>(matrix.cols()));
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int column = 0; column < matrix.cols(); ++column)
      values(row, column) = static_cast<float>(matrix(row, column));
  }
  return values;
}

Dense unpacked(std::span<const double> triangle, int size) {
  Dense matrix(size, size);
  auto next = triangle.begin();
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) matrix(i, j) = matrix(j, i) = *next++;
  }
  return matrix;
}

/// Maximises count log|det A| + sum over rows w_d of (w_d . linear_d - w_d quadratic_d w_d / 2),
/// where A is the square part of the result, a row at a time (Gales, 1998).
std::optional<Matrix> maximise_by_rows(double count, const Dense& linear, const std::vector<Dense>& quadratic,
                                       int sweeps) {
  const Eigen::Index size = linear.rows();
  std::vector<Eigen::LLT<Dense>> factors;
  Dense optimum(linear.cols(), size);  // Of each row, were there no determinant.
  for (Eigen::Index d = 0; d < size; ++d) {
    const auto& factor = factors.emplace_back(quadratic[d]);
    const Vector pivots = factor.matrixLLT().diagonal().cwiseAbs2();
    if (factor.info() != Eigen::Success || !(pivots.minCoeff() > kLeastPivotRatio * pivots.maxCoeff())) {
      return std::nullopt;
    }
    optimum.col(d) = factor.solve(Vector(linear.row(d)));
  }

  Dense rows = Dense::Identity(linear.cols(), size);  // A column for each row of the result.
  Dense inverse = Dense::Identity(size, size);
  Vector cofactors = Vector::Zero(linear.cols());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Eigen::Index d = 0; d < size; ++d) {
      cofactors.head(size) = inverse.col(d);
      const Vector direction = factors[d].solve(cofactors);
      const double a = cofactors.dot(direction);
      const double b = cofactors.dot(optimum.col(d));
      // Of the two roots, this one keeps the determinant's sign.
      const Vector row = optimum.col(d) + direction * ((std::sqrt(b * b + 4 * a * count) - b) / (2 * a));

      // Sherman and Morrison's update spares inverting anew.
      const Vector change = inverse.transpose() * (row - rows.col(d)).head(size);
      inverse.noalias() -= (cofactors.head(size) / (1 + change(d))) * change.transpose();
      rows.col(d) = row;
    }
  }
  if (!rows.allFinite()) return std::nullopt;
  return plain(rows.transpose());
}

/// What to take from the sums of x x^T to centre them on each Gaussian's mean, packed as they are.
Dense centring_terms(const Mixtures& mixtures, const Statistics& statistics, int begin, int end) {
  const int size = mixtures.dimension();
  Dense products(size * (size + 1) / 2, end - begin);
  Dense precisions(size, end - begin);
  Vector partner(size);
  for (int k = begin; k < end; ++k) {
    const auto mean = mixtures.means.row(k);
    for (int i = 0, at = 0; i < size; ++i) {
      precisions(i, k - begin) = 1.0 / mixtures.variances(k, i);
      partner(i) =
          statistics.counts[k] * mean[i] / 2 + statistics.first(k, i) * std::sqrt(mixtures.variances(k, i));
      for (int j = 0; j <= i; ++j) products(at++, k - begin) = partner(i) * mean[j] + mean[i] * partner(j);
    }
  }
  return products * precisions.transpose();
}

}  // namespace

Matrix estimate_lda(const DiscriminantStatistics& statistics, int dimension) {
  Dense sums = dense(statistics.sums);
  const Vector total = sums.colwise().sum();
  double count = 0;
  for (Eigen::Index label = 0; label < sums.rows(); ++label) {
    count += statistics.counts[label];
    if (statistics.counts[label] > 0) sums.row(label) /= std::sqrt(statistics.counts[label]);
  }
  const Dense explained = sums.transpose() * sums;
  const Dense between = (explained - total * total.transpose() / count) / count;
  Dense within = (dense(statistics.scatter) - explained) / count;
  within.diagonal().array() += 1e-6 * within.diagonal().mean() + 1e-9;  // Few frames leave it singular.

  const Eigen::GeneralizedSelfAdjointEigenSolver<Dense> solver(between, within);
  Dense directions = solver.eigenvectors().rightCols(dimension).rowwise().reverse().transpose();
  for (int row = 0; row < dimension; ++row) {
    Eigen::Index largest = 0;
    directions.row(row).cwiseAbs().maxCoeff(&largest);
    if (directions(row, largest) < 0) directions.row(row) *= -1;  // So that backends agree on the sign.
  }
  return plain(directions);
}

std::optional<Matrix> estimate_mllt(const Mixtures& mixtures, const Statistics& statistics,
                                    const AdaptationStatistics& adaptation) {
  constexpr int kBlock = 512;
  const int size = mixtures.dimension();
  std::vector<Dense> terms((mixtures.components() + kBlock - 1) / kBlock);
  parallel_for(std::ssize(terms), [&](int64_t block) {
    const int begin = static_cast<int>(block) * kBlock;
    terms[block] =
        centring_terms(mixtures, statistics, begin, std::min(begin + kBlock, mixtures.components()));
  });
  for (size_t block = 1; block < terms.size(); ++block) terms[0] += terms[block];

  std::vector<Dense> scatters;
  scatters.reserve(size);
  for (int d = 0; d < size; ++d) {
    scatters.emplace_back(unpacked(adaptation.quadratic.row(d), size) -
                          unpacked({terms[0].col(d).data(), static_cast<size_t>(terms[0].rows())}, size));
  }
  return maximise_by_rows(adaptation.count, Dense::Zero(size, size), scatters, kMlltSweeps);
}

std::optional<Matrix> estimate_fmllr(const AdaptationStatistics& statistics) {
  std::vector<Dense> quadratic;
  quadratic.reserve(statistics.linear.rows());
  for (int d = 0; d < statistics.linear.rows(); ++d) {
    quadratic.push_back(unpacked(statistics.quadratic.row(d), statistics.linear.columns()));
  }
  return maximise_by_rows(statistics.count, dense(statistics.linear), quadratic, kFmllrSweeps);
}

Matrix product(const Matrix& left, const Matrix& right) { return plain(dense(left) * dense(right)); }

Matrix transformed(const Matrix& points, const Matrix& transform) {
  return plain(dense(points) * dense(transform).transpose());
}

Matrix composed(const Matrix& first, const Matrix& second) {
  Matrix extended = first;
  std::vector<float> keeps_one(first.columns());
  keeps_one.back() = 1;
  extended.append_row(keeps_one);
  return product(second, extended);
}

}  // namespace gaussmith
