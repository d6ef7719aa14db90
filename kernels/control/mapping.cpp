#include "kernels/control/mapping.h"

#include <algorithm>

namespace gaussmith::control {
namespace {

DoubleMatrix spliced(const DoubleMatrix& frames, int context) {
  DoubleMatrix joined(frames.rows(), (2 * context + 1) * frames.columns());
  for (int64_t t = 0; t < frames.rows(); ++t) {
    auto place = joined.row(t).begin();
    for (int64_t source = t - context; source <= t + context; ++source) {
      place = std::ranges::copy(frames.row(std::clamp<int64_t>(source, 0, frames.rows() - 1)), place).out;
    }
  }
  return joined;
}

/// A further column of `weights` is a bias.
DoubleMatrix multiplied(const DoubleMatrix& frames, const Matrix& weights) {
  DoubleMatrix product(frames.rows(), static_cast<int>(weights.rows()));
  for (int64_t t = 0; t < frames.rows(); ++t) {
    for (int out = 0; out < product.columns(); ++out) {
      double sum = weights.columns() > frames.columns() ? weights(out, frames.columns()) : 0;
      for (int in = 0; in < frames.columns(); ++in) sum += weights(out, in) * frames(t, in);
      product(t, out) = sum;
    }
  }
  return product;
}

}  // namespace

Matrix map_utterance(const Matrix& frames, const FeatureMap& map, int utterance) {
  DoubleMatrix values(frames.rows(), frames.columns());
  for (int64_t t = 0; t < frames.rows(); ++t) {
    for (int d = 0; d < frames.columns(); ++d) {
      values(t, d) = frames(t, d) - (map.offsets.empty() ? 0.0 : map.offsets(utterance, d));
    }
  }
  for (const Filter& filter : map.filters) {
    values = spliced(values, filter.context);
    if (!filter.weights.empty()) values = multiplied(values, filter.weights);
  }
  if (!map.transforms.empty()) {
    const Matrix& transform = map.transforms[map.transform_of[utterance]];
    if (!transform.empty()) values = multiplied(values, transform);
  }
  Matrix mapped(values.rows(), values.columns());
  std::ranges::copy(values.values(), mapped.data());
  return mapped;
}

}  // namespace gaussmith::control
