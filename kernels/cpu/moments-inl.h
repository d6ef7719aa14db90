// Compiled once for each Highway target.
#if defined(GAUSSMITH_CPU_MOMENTS) == defined(HWY_TARGET_TOGGLE)
#ifdef GAUSSMITH_CPU_MOMENTS
#undef GAUSSMITH_CPU_MOMENTS
#else
#define GAUSSMITH_CPU_MOMENTS
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <utility>

#include "base/exact_sum.h"
#include "kernels/cpu/lanes-inl.h"
#include "kernels/cpu/pieces.h"

HWY_BEFORE_NAMESPACE();
namespace gaussmith::cpu::HWY_NAMESPACE {

/// Adds up Statistics for one label at a time. Here dimensions lie in the lanes, so that a component
/// costs nothing in the frames that it has no part in. Within a piece, sums are floats of x - mean.
/// At its end they are put in deviations, snapped, and added to the label's totals.
class Moments {
 public:
  Moments(int most_components, int dimension)
      : dimension_(dimension),
        width_(padded(dimension)),
        means_(most_components * width_, 0),
        scales_(most_components * width_, 0),
        sums_(2 * width_ * most_components, 0),
        totals_(2 * width_ * most_components, 0),
        counts_(most_components),
        total_counts_(most_components),
        chosen_(most_components) {}

  /// A `variance_stride` of 0 gives all components the same variances.
  void start_label(int components, const float* means, const float* variances, int64_t variance_stride) {
    components_ = components;
    for (int64_t k = 0; k < components; ++k) {
      float* scales = &scales_[k * width_];
      std::copy_n(means + k * dimension_, dimension_, &means_[k * width_]);
      std::copy_n(variances + k * variance_stride, dimension_, scales);
      std::fill(scales + dimension_, scales + width_, 1.0F);
      for (int64_t d = 0; d < dimension_; d += kLanes) {
        store(hn::Div(broadcast(1), hn::Sqrt(load(scales + d))), scales + d);
      }
    }
  }

  /// Component k takes the frames in frames_of[k], with the weights from weights[k * weight_stride] on.
  void add(const Block& block, const FrameSet* frames_of, const float* weights, int64_t weight_stride) {
    FrameSet left = Block::first_frames(block.count);
    for (FrameSet ends = block.piece_ends; left != 0; ends &= ends - 1) {
      const FrameSet piece = left & (ends ^ (ends - 1));
      int chosen = 0;
      for (int k = 0; k < components_; ++k) {
        chosen_[chosen] = k;
        chosen += static_cast<int>((frames_of[k] & piece) != 0);
      }
      for (int at = 0; at < chosen; ++at) {
        if (components_ > kComponentsInCache) prefetch(chosen_[std::min(at + 2, chosen - 1)]);
        block.ahead.advance(3);
        const int k = chosen_[at];
        for (int64_t d = 0; d < dimension_; d += kMostVectors * kLanes) {
          add_frames(block, k, d, frames_of[k] & piece, weights + k * weight_stride);
        }
      }
      if (ends != 0) end_piece();
      left &= ~piece;
    }
  }

  void end_label(Statistics& statistics, int first_component, std::mutex& mutex) {
    const std::scoped_lock lock(mutex);
    for (int k = 0; k < components_; ++k) {
      statistics.counts[first_component + k] += std::exchange(total_counts_[k], 0);
      double* totals = &totals_[2 * width_ * k];
      double* first = &statistics.first(first_component + k, 0);
      double* second = &statistics.second(first_component + k, 0);
      for (int d = 0; d < dimension_; ++d) first[d] += totals[d] * kFineStep;
      for (int d = 0; d < dimension_; ++d) second[d] += totals[width_ + d] * kFineStep;
      std::fill_n(totals, 2 * width_, 0);
    }
  }

 private:
  /// Enough for the usual 39 or 40 dimensions in one sweep.
  static constexpr int kMostVectors = kLanes == 16 ? 3 : 5;
  static constexpr int kComponentsInCache = 64;

  HWY_INLINE void prefetch(int64_t k) const {
    for (int64_t d = 0; d < width_; d += kWidestVector) {
      __builtin_prefetch(&means_[k * width_ + d]);
      __builtin_prefetch(&sums_[2 * width_ * k + d]);
      __builtin_prefetch(&sums_[2 * width_ * k + width_ + d]);
    }
  }

  template <int kVectors = kMostVectors>
  HWY_INLINE void add_frames(const Block& block, int64_t k, int64_t d, FrameSet frames,
                             const float* weights) {
    if constexpr (kVectors > 1) {
      if (d + (kVectors - 1) * kLanes >= dimension_)
        return add_frames<kVectors - 1>(block, k, d, frames, weights);
    }
    const float* means = &means_[k * width_ + d];
    float* sums = &sums_[2 * width_ * k + d];
    Vector first[kVectors];
    Vector second[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      first[v] = load(sums + v * kLanes);
      second[v] = load(sums + width_ + v * kLanes);
    }
    float count = counts_[k];
    do {
      const int frame = std::countr_zero(frames);
      const Vector weight = broadcast(weights[frame]);
      count += hn::GetLane(weight);
      for (int v = 0; v < kVectors; ++v) {
        const Vector difference =
            hn::Sub(load(block.summed[frame] + d + v * kLanes), load(means + v * kLanes));
        const Vector weighted = hn::Mul(weight, difference);
        first[v] = hn::Add(first[v], weighted);
        second[v] = hn::MulAdd(weighted, difference, second[v]);
      }
      frames &= frames - 1;
    } while (frames != 0);
    if (d == 0) counts_[k] = count;
    for (int v = 0; v < kVectors; ++v) {
      store(first[v], sums + v * kLanes);
      store(second[v], sums + width_ + v * kLanes);
    }
  }

  void end_piece() {
    int chosen = 0;
    for (int k = 0; k < components_; ++k) {
      chosen_[chosen] = k;
      chosen += static_cast<int>(counts_[k] != 0);
    }
    for (const int64_t k : std::span(chosen_).first(chosen)) {
      total_counts_[k] += snap(std::exchange(counts_[k], 0), kFineStep);
      for (int64_t d = 0; d < dimension_; d += kLanes) {
        const Vector scale = load(&scales_[k * width_ + d]);
        const Vector in_steps = hn::Mul(scale, broadcast(1 / kFineStep));
        const int64_t first = 2 * width_ * k + d;
        const int64_t second = first + width_;
        add_rounded(hn::Mul(load(&sums_[first]), in_steps), &totals_[first]);
        add_rounded(hn::Mul(hn::Mul(load(&sums_[second]), scale), in_steps), &totals_[second]);
        store(broadcast(0), &sums_[first]);
        store(broadcast(0), &sums_[second]);
      }
    }
  }

  const int dimension_;
  const int64_t width_;
  int components_ = 0;
  Buffer<float> means_;    ///< [component, width]
  Buffer<float> scales_;   ///< Inverse deviations, likewise.
  Buffer<float> sums_;     ///< [component, {first, second}, width]
  Buffer<double> totals_;  ///< Likewise, in units of kFineStep.
  std::vector<float> counts_;
  std::vector<double> total_counts_;
  std::vector<int> chosen_;  ///< Listing components first saves a mispredicted branch for each.
};

}  // namespace gaussmith::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
