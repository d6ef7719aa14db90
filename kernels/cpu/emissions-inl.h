// Compiled once for each Highway target.
#if defined(GAUSSMITH_CPU_EMISSIONS) == defined(HWY_TARGET_TOGGLE)
#ifdef GAUSSMITH_CPU_EMISSIONS
#undef GAUSSMITH_CPU_EMISSIONS
#else
#define GAUSSMITH_CPU_EMISSIONS
#endif

#include <bit>
#include <vector>

#include "kernels/cpu/densities-inl.h"
#include "kernels/cpu/flat_graph.h"

HWY_BEFORE_NAMESPACE();
namespace gaussmith::cpu::HWY_NAMESPACE {

/// Log-likelihoods for the nodes of a graph, computed only when a live node needs one. Its mixture is
/// then scored for a window of frames that starts at that very frame, so only the window's end is waste.
class Emissions {
 public:
  Emissions(const SearchGraph& graph, const PackedMixtures& mixtures, const float* rows, int frames)
      : graph_(graph),
        mixtures_(mixtures),
        rows_(rows),
        frames_(frames),
        tile_(padded(mixtures.dimension) * kTileFrames),
        shares_(mixtures.most_components * kWindow),
        windows_(mixtures.size() * kWindow),
        window_ends_(mixtures.size()),
        node_ends_(round_up(static_cast<int>(graph.nodes.size()), kSquad), 0),
        node_places_(node_ends_) {
    std::fill_n(windows_.begin(), kWindow, 0);
  }

  /// Adds frame t's to the `scores` of the live nodes from `begin` up to `end`, which are whole
  /// squads. Frames come in order. Returns the best score.
  float add_to(float* scores, int t, int begin, int end) {
    if (t + kWindow > tile_end_) {
      transpose_run<kTileFrames>(rows_ + int64_t{t} * mixtures_.dimension, frames_ - t, mixtures_.dimension,
                                 tile_.data());
      tile_end_ = t + kTileFrames;
    }
    const auto now = hn::Set(Integers(), t);
    const Vector never = broadcast(kImpossible);
    for (int node = begin; node < end; node += kLanes) {
      const Mask known = hn::RebindMask(Floats(), hn::Gt(hn::Load(Integers(), &node_ends_[node]), now));
      const Mask needed = hn::AndNot(known, hn::Gt(load(scores + node), never));
      for (uint64_t lanes = bits_of(needed); lanes != 0; lanes &= lanes - 1)
        renew(node + std::countr_zero(lanes), t);
    }
    Vector best = never;
    for (int node = begin; node < end; node += kLanes) {
      const Vector score = load(scores + node);
      const Mask live = hn::Gt(score, never);
      const auto places = hn::IfThenElseZero(hn::RebindMask(Integers(), live),
                                             hn::Add(hn::Load(Integers(), &node_places_[node]), now));
      const Vector sum = hn::Add(score, hn::GatherIndex(Floats(), windows_.data(), places));
      store(sum, scores + node);
      best = hn::Max(best, sum);
    }
    return hn::GetLane(hn::MaxOfLanes(Floats(), best));
  }

 private:
  static constexpr int kWindowVectors = kLanes >= 8 ? 1 : 2;
  static constexpr int kWindow = kWindowVectors * kLanes;
  static constexpr int kTileFrames = 144;

  void renew(int node, int t) {
    const int mixture = graph_.nodes[node].mixture;
    if (window_ends_[mixture] <= t) {
      HWY_ALIGN_MAX float totals[kWindow];
      Prefetcher nothing_ahead;
      evaluate_vectors<kWindowVectors, kTileFrames, kWindow>(
          mixtures_, mixture, &tile_[t + kTileFrames - tile_end_], shares_.data(), totals,
          &windows_[int64_t{mixture} * kWindow], nothing_ahead);
      window_ends_[mixture] = t + kWindow;
    }
    node_ends_[node] = window_ends_[mixture];
    node_places_[node] = (mixture + 1) * kWindow - window_ends_[mixture];
  }

  const SearchGraph& graph_;
  const PackedMixtures& mixtures_;
  const float* rows_;
  int frames_;
  Buffer<float> tile_;
  int tile_end_ = 0;
  Buffer<float> shares_;
  Buffer<float> windows_;         ///< [mixture, kWindow]
  std::vector<int> window_ends_;  ///< By mixture, the frame after its window.
  Buffer<int32_t> node_ends_;     ///< The same by node, as of its last renewal.
  Buffer<int32_t> node_places_;   ///< Plus the frame, the node's place in windows_.
};

}  // namespace gaussmith::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
