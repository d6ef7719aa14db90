#include "kernels/cuda/device/statistics.h"

#include "kernels/cuda/passes.h"
#include "kernels/cuda/scoring.h"

namespace gaussmith::cuda {
namespace {

class DeviceTotals {
 public:
  DeviceTotals(Gpu& gpu, const Gaussians& gaussians)
      : components_(gaussians.components),
        dimension_(gaussians.dimension),
        values_(gpu.zeros<double>(components_ * (2 * int64_t{dimension_} + 1) + 1)) {}

  Totals view() const {
    const int64_t cells = int64_t{components_} * dimension_;
    return {values_.part(0, components_), values_.part(components_, cells),
            values_.part(components_ + cells, cells), values_.from(components_ + 2 * cells)};
  }

  Statistics download(Gpu& gpu) const {
    const Totals totals = view();
    Statistics statistics(components_, dimension_);
    gpu.download(totals.counts, statistics.counts);
    gpu.download(totals.first, statistics.first.values());
    gpu.download(totals.second, statistics.second.values());
    gpu.download(totals.log_likelihood, std::span(&statistics.log_likelihood, 1));
    return statistics;
  }

 private:
  int components_;
  int dimension_;
  Buffer<double> values_;
};

/// One batch of an E-step or of a Lloyd step.
struct BatchStep {
  Gpu& gpu;
  Ladder ladder;
  const ComponentScorer& scorer;
  Occupations occupations;
  Buffer<float> scored;
  Buffer<float> summed;

  void add_to(const DeviceTotals& totals, Variant variant) const {
    if (variant == Variant::kFused) {
      launch_fused_kmeans(gpu.queue(), {scorer.gaussians(), occupations.all(), summed, totals.view()},
                          scorer.shape(occupations).large());
      return;
    }
    scorer.for_each_part(variant, occupations, scored, [&](const Work& work, Span<const float> scores) {
      const Summing summing{scorer.gaussians(), work, summed, totals.view()};
      if (ladder == Ladder::kScoring) {
        launch_posterior_sums(gpu.queue(), summing, scores, gpu.allocate<float2>(work.places));
      } else {
        launch_nearest_sums(gpu.queue(), summing, scores, gpu.allocate<int>(work.places));
      }
    });
  }
};

Statistics sum_over_batches(Context& context, Ladder ladder, const GaussianSets& sets,
                            const DeviceFeatures& scored, const DeviceFeatures& summed,
                            const DeviceAlignment& alignment) {
  Gpu& gpu = context.gpu;
  const ComponentScorer scorer(context, ladder, sets);
  const DeviceTotals totals(gpu, scorer.gaussians());
  gpu.for_each_batch(static_cast<int>(scored.batches().size()), [&](int batch) {
    if (alignment.empty(batch)) return;
    const Buffer<float> frames = scored.frames(batch);
    const BatchStep step{gpu,    ladder,
                         scorer, alignment.occupations(batch),
                         frames, &summed == &scored ? frames : summed.frames(batch)};
    const auto trial = [&](Variant variant) { step.add_to(DeviceTotals(gpu, scorer.gaussians()), variant); };
    step.add_to(totals, context.dispatcher.fastest(ladder, scorer.shape(step.occupations), trial));
  });
  return totals.download(gpu);
}

}  // namespace

Statistics accumulate(Context& context, const Mixtures& mixtures, const DeviceFeatures& scored,
                      const DeviceFeatures& summed, const DeviceAlignment& alignment) {
  return sum_over_batches(context, Ladder::kScoring, sets_of(mixtures), scored, summed, alignment);
}

Statistics assign(Context& context, const Centroids& centroids, const DeviceFeatures& features,
                  const DeviceAlignment& alignment) {
  Matrix variances(0, features.dimension());
  for (int set = 0; set < centroids.size(); ++set) {
    while (variances.rows() < centroids.starts[set + 1]) variances.append_row(centroids.variances.row(set));
  }
  return sum_over_batches(context, Ladder::kKmeans, {centroids.starts, {}, centroids.means, variances},
                          features, features, alignment);
}

}  // namespace gaussmith::cuda
