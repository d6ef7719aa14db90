#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "kernels/cpu/buffer.h"

namespace gaussmith::cpu {

/// A filter's weights as the diagonals that are not all zero. Deltas have a dozen, where the whole
/// matrix has over a hundred columns.
class Diagonals {
 public:
  /// A vector of outputs gains `weights` times as many consecutive inputs.
  struct Diagonal {
    int first_input;  ///< May lie outside the row, where the weights are zero.
    std::array<float, kWidestVector> weights;
  };

  explicit Diagonals(const Matrix& weights);

  /// Whether to prefer this form to a product with the whole matrix.
  bool sparse() const { return sparse_; }
  /// Filters `count` rows of `inputs`, which start every `stride` values.
  Buffer<float> apply(std::span<const float> inputs, int stride, int count) const;

 private:
  int outputs_;
  std::vector<std::vector<Diagonal>> bands_;  ///< For each kWidestVector outputs.
  bool sparse_;
};

}  // namespace gaussmith::cpu
