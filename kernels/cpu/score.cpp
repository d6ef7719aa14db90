#include <algorithm>

#include "base/parallel.h"
#include "kernels/cpu/passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/score.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/densities-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gaussmith::cpu::HWY_NAMESPACE {
namespace {

/// `scores` is [frames, mixtures]. Mixtures go kLanes at a time, to write whole cache lines.
void score_frames(const PackedMixtures& mixtures, const float* rows, int frames, float* scores) {
  BlockDensities densities(mixtures);
  HWY_ALIGN_MAX float by_mixture[kLanes][Block::kFrames] = {};
  Prefetcher nothing_ahead;
  densities.take(rows, frames);
  for (int first = 0; first < mixtures.size(); first += kLanes) {
    const int count = std::min<int>(kLanes, mixtures.size() - first);
    for (int at = 0; at < count; ++at) densities.evaluate(first + at, by_mixture[at], nothing_ahead);
    for (int64_t frame = 0; frame < frames; ++frame) {
      for (int at = 0; at < count; ++at) scores[frame * mixtures.size() + first + at] = by_mixture[at][frame];
    }
  }
}

}  // namespace
}  // namespace gaussmith::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gaussmith::cpu {

HWY_EXPORT(score_frames);

Matrix score(const PackedMixtures& mixtures, const float* rows, int frames) {
  Matrix scores(frames, mixtures.size());
  parallel_for((frames + Block::kFrames - 1) / Block::kFrames, [&](int64_t block) {
    const int64_t first = block * Block::kFrames;
    const auto count = static_cast<int>(std::min<int64_t>(Block::kFrames, frames - first));
    HWY_DYNAMIC_DISPATCH(score_frames)
    (mixtures, rows + first * mixtures.dimension, count, scores.row(first).data());
  });
  return scores;
}

}  // namespace gaussmith::cpu
#endif
