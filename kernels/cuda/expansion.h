#pragma once

#include "kernels/cuda/context.h"
#include "kernels/cuda/device/scoring.h"
#include "kernels/cuda/gaussians.h"

namespace gaussmith::cuda {

/// Scores as a matrix product, with each square expanded into terms in 1, y and y^2 for y = x - centre.
///
/// Those terms cancel where a mean lies many deviations from the centre, as on digital silence. That is
/// the guard: such components are scored again, in the usual form.
class Expansion {
 public:
  Expansion(Context& context, const GaussianSets& sets);

  int terms() const { return 2 * static_cast<int>(centre_.size) + 1; }
  /// `pieces` are the host's copy of the work's.
  void score(const Scoring& scoring, std::span<const Piece> pieces) const;

 private:
  Context& context_;
  std::vector<int> starts_;
  Buffer<float> centre_;
  Buffer<float> coefficients_;  ///< [terms, components]
  Buffer<uint8_t> cancelling_;  ///< By component; empty where none is.
};

}  // namespace gaussmith::cuda
