#include "kernels/control/densities.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gaussmith::control {

Densities::Densities(const Mixtures& mixtures)
    : starts_(mixtures.starts),
      constants_(mixtures.components()),
      means_(mixtures.components(), mixtures.dimension()),
      precisions_(mixtures.components(), mixtures.dimension()) {
  for (int k = 0; k < mixtures.components(); ++k) {
    constants_[k] = std::log(static_cast<double>(mixtures.weights[k]));
    for (int d = 0; d < mixtures.dimension(); ++d) {
      const double variance = mixtures.variances(k, d);
      means_(k, d) = mixtures.means(k, d);
      precisions_(k, d) = 1 / variance;
      constants_[k] -= 0.5 * std::log(2 * std::numbers::pi * variance);
    }
  }
}

double Densities::evaluate(int mixture, std::span<const float> frame, std::vector<double>& posteriors) const {
  const int first = starts_[mixture];
  const int count = starts_[mixture + 1] - first;
  posteriors.resize(count);
  for (int k = 0; k < count; ++k) {
    const auto means = mean(first + k);
    const auto precisions = precision(first + k);
    double distance = 0;
    for (size_t d = 0; d < frame.size(); ++d) {
      const double difference = frame[d] - means[d];
      distance += difference * difference * precisions[d];
    }
    posteriors[k] = constants_[first + k] - 0.5 * distance;
  }

  const double best = std::ranges::max(posteriors);
  double total = 0;
  for (double& posterior : posteriors) {
    posterior = std::exp(posterior - best);
    total += posterior;
  }
  const double share = 1 / total;
  for (double& posterior : posteriors) posterior *= share;
  return best + std::log(total);
}

}  // namespace gaussmith::control
