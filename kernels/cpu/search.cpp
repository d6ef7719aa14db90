#include <algorithm>
#include <cmath>

#include "kernels/cpu/history.h"
#include "kernels/cpu/passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/search.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/emissions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gaussmith::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector add_logarithms(Vector a, Vector b) {
  const Vector larger = hn::Max(a, b);
  const Vector gap =
      hn::IfThenElseZero(hn::Gt(larger, broadcast(kImpossible)), hn::Sub(hn::Min(a, b), larger));
  const Vector ratio = power_of_two(hn::Mul(gap, broadcast(std::numbers::log2e_v<float>)));
  return hn::Add(larger, hn::Log(Floats(), hn::Add(broadcast(1), ratio)));
}

float add_logarithms(float a, float b) {
  constexpr float kBeyondPrecision = 17;
  const float gap = std::abs(a - b);
  return std::max(a, b) + (gap < kBeyondPrecision ? std::log(1 + std::exp(-gap)) : 0);
}

/// The forward pass, with nodes in the lanes. It works on the squads that hold the range of live
/// nodes, and keeps scores relative to the frame's best, so that float32 serves for hours of speech.
class Trellis {
 public:
  Trellis(const SearchGraph& graph, const SearchOptions& options)
      : graph_(graph),
        flat_(graph),
        options_(options),
        score_room_(kSquad + flat_.steps.size(), kImpossible),
        next_(flat_.steps.size(), kImpossible) {
    for (int node = 0; node < std::ssize(graph.nodes); ++node) {
      next_[node] = graph.nodes[node].start;
      if (next_[node] != kImpossible) reach_ = node + 1;
    }
  }

  Traversal traverse(Emissions& emissions, int frames) {
    const bool viterbi = options_.method == SearchMethod::kViterbi;
    double log_likelihood = 0;
    for (int t = 0; t < frames; ++t) {
      if (t > 0) viterbi ? take_best_arcs() : add_all_arcs();
      const float best = emissions.add_to(next_.data(), t, squads_begin(), squads_end());
      if (!std::isfinite(best)) return {};
      log_likelihood += best;
      prune(best);
      if (!viterbi) score_history_.add_frame(begin_, {scores() + begin_, scores() + end_});
    }
    for (int node = begin_; node < end_; ++node) scores()[node] += graph_.nodes[node].end;
    const auto last_node = static_cast<int>(std::max_element(scores() + begin_, scores() + end_) - scores());
    if (scores()[last_node] == kImpossible) return {};
    log_likelihood += scores()[last_node];
    if (viterbi) return {choices_.trace_back(flat_, last_node), {}, log_likelihood};
    return all_paths(last_node, log_likelihood);
  }

 private:
  float* scores() { return score_room_.data() + kSquad; }
  int squads_begin() const { return begin_ / kSquad * kSquad; }
  int squads_end() const { return round_up(reach_, kSquad); }

  void take_best_arcs() {
    const float* from = scores();
    float* next = next_.data();
    const int begin = squads_begin();
    const int end = squads_end();
    const int jumps_end = flat_.jump_starts[reach_];
    choices_.start_frame(begin, (end - begin) / kSquad, flat_.jump_starts[begin_]);
    for (int squad = begin; squad < end; squad += kSquad) {
      uint64_t won = 0;
      for (int node = squad; node < squad + kSquad; node += kLanes) {
        const Vector stay = hn::Add(load(from + node), load(&flat_.self_loops[node]));
        const Vector step = hn::Add(load(from + node - 1), load(&flat_.steps[node]));
        won |= bits_of(hn::Gt(step, stay)) << (node - squad);
        store(hn::Max(stay, step), next + node);
      }
      choices_.add(won);
    }
    for (int first = flat_.jump_starts[begin_]; first < jumps_end; first += ChoiceHistory::kWordBits) {
      unsigned won = 0;
      for (int bit = 0; bit < std::min(ChoiceHistory::kWordBits, jumps_end - first); ++bit) {
        const FlatGraph::Jump jump = flat_.jumps[first + bit];
        const float score = from[jump.source] + jump.weight;
        won |= static_cast<unsigned>(score > next[jump.target]) << bit;
        next[jump.target] = std::max(next[jump.target], score);
      }
      choices_.add(won);
    }
  }

  void add_all_arcs() {
    const float* from = scores();
    for (int node = squads_begin(); node < squads_end(); node += kLanes) {
      const Vector stay = hn::Add(load(from + node), load(&flat_.self_loops[node]));
      const Vector step = hn::Add(load(from + node - 1), load(&flat_.steps[node]));
      store(add_logarithms(stay, step), &next_[node]);
    }
    for (int at = flat_.jump_starts[begin_]; at < flat_.jump_starts[reach_]; ++at) {
      const FlatGraph::Jump jump = flat_.jumps[at];
      next_[jump.target] = add_logarithms(next_[jump.target], from[jump.source] + jump.weight);
    }
  }

  void prune(float best) {
    const int begin = squads_begin();
    const int end = squads_end();
    keep_beam(best, begin, end);
    if (end_ - begin_ <= options_.band) return;
    const auto centre = static_cast<int>(std::find(&next_[begin_], next_.data() + end_, best) - next_.data());
    for (int node = begin_; node < end_; ++node) {
      if (std::abs(node - centre) > options_.band / 2) next_[node] = kImpossible;
    }
    keep_beam(best, begin, end);
  }

  /// Moves the nodes within the beam from next_ to scores(), and notes their range.
  void keep_beam(float best, int begin, int end) {
    const Vector least = broadcast(std::max(-options_.beam, std::numeric_limits<float>::lowest()));
    auto furthest = hn::Zero(Integers());
    int first = end;
    int after_last = begin;
    for (int node = begin; node < end; node += kLanes) {
      const Vector score = hn::Sub(load(&next_[node]), broadcast(best));
      const Mask kept = hn::Ge(score, least);
      store(hn::IfThenElse(kept, score, broadcast(kImpossible)), scores() + node);
      furthest = hn::Max(furthest, hn::IfThenElseZero(hn::RebindMask(Integers(), kept),
                                                      hn::Load(Integers(), &flat_.furthest[node])));
      const uint64_t lanes = bits_of(kept);
      first = std::min(first, lanes != 0 ? node + std::countr_zero(lanes) : end);
      after_last = lanes != 0 ? node + static_cast<int>(std::bit_width(lanes)) : after_last;
    }
    begin_ = first;
    end_ = after_last;
    reach_ = hn::GetLane(hn::MaxOfLanes(Integers(), furthest)) + 1;
  }

  Traversal all_paths(int best_node, double best_log_likelihood) {
    std::vector<double> posteriors(graph_.nodes.size());
    double total = 0;
    for (int node = begin_; node < end_; ++node) {
      posteriors[node] = std::exp(scores()[node] - scores()[best_node]);
      total += posteriors[node];
    }
    for (int node = begin_; node < end_; ++node) posteriors[node] /= total;
    Traversal traversal = score_history_.go_back(graph_, std::move(posteriors), options_.least_posterior);
    traversal.log_likelihood = best_log_likelihood + std::log(total);
    return traversal;
  }

  const SearchGraph& graph_;
  const FlatGraph flat_;
  const SearchOptions options_;
  Buffer<float> score_room_;  ///< Impossible outside the live range, and for a squad before node 0.
  Buffer<float> next_;
  int begin_ = 0;  ///< The live nodes lie from here up to end_, and lead to nodes before reach_.
  int end_ = 0;
  int reach_ = 0;
  ChoiceHistory choices_;
  ScoreHistory score_history_;
};

Traversal traverse_graph(const SearchGraph& graph, const PackedMixtures& mixtures, const float* rows,
                         int frames, const SearchOptions& options) {
  Emissions emissions(graph, mixtures, rows, frames);
  return Trellis(graph, options).traverse(emissions, frames);
}

}  // namespace
}  // namespace gaussmith::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gaussmith::cpu {

HWY_EXPORT(traverse_graph);

Traversal traverse(const SearchGraph& graph, const PackedMixtures& mixtures, const float* rows, int frames,
                   const SearchOptions& options) {
  return HWY_DYNAMIC_DISPATCH(traverse_graph)(graph, mixtures, rows, frames, options);
}

}  // namespace gaussmith::cpu
#endif
