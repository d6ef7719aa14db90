#pragma once

#include <span>
#include <vector>

#include "kernels/mixtures.h"

namespace gaussmith::control {

/// Mixtures with their constants hoisted.
class Densities {
 public:
  explicit Densities(const Mixtures& mixtures);

  /// The frame's log-likelihood under a mixture. `posteriors` receives those of its components.
  double evaluate(int mixture, std::span<const float> frame, std::vector<double>& posteriors) const;

  std::span<const double> mean(int component) const { return means_.row(component); }
  std::span<const double> precision(int component) const { return precisions_.row(component); }
  int size() const { return static_cast<int>(starts_.size()) - 1; }

 private:
  std::vector<int> starts_;
  std::vector<double> constants_;
  DoubleMatrix means_;
  DoubleMatrix precisions_;
};

}  // namespace gaussmith::control
