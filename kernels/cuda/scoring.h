#pragma once

#include "kernels/cuda/expansion.h"
#include "kernels/cuda/occupations.h"

namespace gaussmith::cuda {

/// Scores occupations against the components of their sets, by any variant but the fused one.
class ComponentScorer {
 public:
  ComponentScorer(Context& context, Ladder ladder, const GaussianSets& sets);

  const Gaussians& gaussians() const { return gaussians_.view(); }
  Shape shape(const Occupations& occupations) const;

  /// Goes through the occupations in parts whose scores fit the scratch memory.
  void for_each_part(Variant variant, const Occupations& occupations, Span<const float> frames,
                     const std::function<void(const Work& work, Span<const float> scores)>& use) const;

 private:
  Context& context_;
  DeviceGaussians gaussians_;
  std::optional<Expansion> expansion_;
};

std::unique_ptr<Scorer> make_scorer(Context& context, const Mixtures& mixtures);

}  // namespace gaussmith::cuda
