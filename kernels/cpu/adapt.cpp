#include <algorithm>

#include "base/exact_sum.h"
#include "base/parallel.h"
#include "kernels/cpu/adaptation_runs.h"
#include "kernels/cpu/adaptation_terms.h"
#include "kernels/cpu/label_locks.h"
#include "kernels/cpu/passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/adapt.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gaussmith::cpu::HWY_NAMESPACE {
namespace {

/// z[i] z[j] for j <= i. Each row of the triangle runs over into the next, which then replaces that.
void write_pairs(const float* z, int size, float* pairs) {
  for (int i = 0; i < size; ++i) {
    const Vector factor = broadcast(z[i]);
    for (int64_t j = 0; j <= i; j += kLanes) store(hn::Mul(factor, load(z + j)), pairs + j);
    pairs += i + 1;
  }
}

/// Both statistics are products of matrices with a row for each frame: the frames' terms,
/// transposed, times z = [x, 1] or times its pairs.
void adapt_to_run(const AdaptationRuns& shard, const AdaptationRuns::Run& run, const AdaptationTerms& terms,
                  const float* rows, AdaptationStatistics& statistics, std::mutex& mutex) {
  constexpr int kBatch = 64;
  const auto dimension = static_cast<int>(statistics.linear.rows());
  PaddedMatrix factors(kBatch, 2 * dimension);
  PaddedMatrix extended(kBatch, dimension + 1);
  PaddedMatrix pairs(kBatch + 1, statistics.quadratic.columns());
  PaddedMatrix linear(dimension, extended.columns());
  PaddedMatrix quadratic(dimension, pairs.columns());
  double count = 0;

  for (int first = run.begin; first < run.end; first += kBatch) {
    const int frames = std::min(kBatch, run.end - first);
    for (int t = 0; t < frames; ++t) {
      const int row = shard.rows[first + t];
      float* sum = factors.row(t);
      std::fill_n(sum, factors.stride(), 0);
      for (const int place : shard.places_of(row)) {
        count += weight_at(shard.index, place);
        const float* term = terms.at(place);
        for (int64_t d = 0; d < factors.columns(); d += kLanes)
          store(hn::Add(load(sum + d), load(term + d)), sum + d);
      }
      *std::copy_n(rows + int64_t{row} * dimension, dimension, extended.row(t)) = 1;
    }
    for (int t = 0; t < frames; ++t) write_pairs(extended.row(t), dimension + 1, pairs.row(t));
    add_product({factors.row(0), 1, factors.stride()}, dimension, frames, pairs, quadratic);
    add_product({factors.row(0) + dimension, 1, factors.stride()}, dimension, frames, extended, linear);
  }

  const std::scoped_lock lock(mutex);
  statistics.count += snap(count, kCoarseStep);
  for (int d = 0; d < dimension; ++d) {
    move_to_totals(linear.row(d), statistics.linear.row(d));
    move_to_totals(quadratic.row(d), statistics.quadratic.row(d));
  }
}

}  // namespace
}  // namespace gaussmith::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gaussmith::cpu {

HWY_EXPORT(adapt_to_run);

std::vector<AdaptationStatistics> adapt(const Mixtures& mixtures, const HeldFeatures& features,
                                        const HeldAlignment& alignment, std::span<const int> group_of,
                                        int groups) {
  std::vector<AdaptationStatistics> statistics(groups, AdaptationStatistics(features.dimension()));
  const FrameLayout& layout = features.layout();
  AdaptationTerms terms(mixtures);
  LabelLocks locks;
  for (int index = 0; index < layout.shards(); ++index) {
    if (std::all_of(group_of.begin() + layout.first_utterance(index),
                    group_of.begin() + layout.first_utterance(index + 1),
                    [](int group) { return group < 0; })) {
      continue;
    }
    const AdaptationRuns shard(alignment.shards[index], layout, index, group_of);
    const Pinned rows = features.shard(index);
    terms.compute(shard.index, rows.get());
    parallel_for(std::ssize(shard.runs), [&](int64_t at) {
      const AdaptationRuns::Run& run = shard.runs[at];
      HWY_DYNAMIC_DISPATCH(adapt_to_run)
      (shard, run, terms, rows.get(), statistics[run.group], locks.of(run.group));
    });
  }
  return statistics;
}

}  // namespace gaussmith::cpu
#endif
