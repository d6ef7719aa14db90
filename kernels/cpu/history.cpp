#include "kernels/cpu/history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace gaussmith::cpu {

int ChoiceHistory::source_of(const FlatGraph& graph, const Frame& frame, int node) const {
  const auto won = [&](int bit) {
    return (words_[frame.first_word + bit / kWordBits] >> bit % kWordBits & 1) != 0;
  };
  for (int jump = graph.jump_starts[node + 1] - 1; jump >= graph.jump_starts[node]; --jump) {
    if (won(frame.squads * kWordBits + jump - frame.first_jump)) return graph.jumps[jump].source;
  }
  return won(node - frame.first_node) ? node - 1 : node;
}

std::vector<Occupation> ChoiceHistory::trace_back(const FlatGraph& graph, int last_node) const {
  std::vector<Occupation> path(frames_.size() + 1);
  auto t = static_cast<int>(frames_.size());
  path[t] = {t, last_node};
  while (t-- > 0) path[t] = {t, source_of(graph, frames_[t], path[t + 1].label)};
  return path;
}

void ScoreHistory::add_frame(int first_node, std::span<const float> scores) {
  frames_.push_back({std::ssize(scores_), first_node, first_node + static_cast<int>(scores.size())});
  scores_.insert(scores_.end(), scores.begin(), scores.end());
}

float ScoreHistory::score(const Frame& frame, int node) const {
  if (node < frame.first_node || node >= frame.end_node) return kImpossible;
  return scores_[frame.first_score + node - frame.first_node];
}

double ScoreHistory::deal_back(const SearchGraph& graph, const Frame& before, int node, double posterior,
                               std::vector<double>& earlier) const {
  const SearchGraph::Arc* arcs = graph.arcs.data() + graph.arc_starts[node];
  const int count = graph.arc_starts[node + 1] - graph.arc_starts[node];
  std::array<float, SearchGraph::kMostArcsIntoNode + 1> room;
  const std::span<float> brought(room.data(), count + 1);  // The self-loop comes last.
  for (int at = 0; at < count; ++at) brought[at] = score(before, arcs[at].source) + arcs[at].weight;
  brought[count] = score(before, node) + graph.nodes[node].self_loop;

  const float best = std::ranges::max(brought);
  double total = 0;
  for (float& part : brought) {
    part = std::exp(part - best);
    total += part;
  }
  const double unit = posterior / total;
  for (int at = 0; at < count; ++at) earlier[arcs[at].source] += unit * brought[at];
  earlier[node] += unit * brought[count];
  return unit * (total - brought[count]);
}

Traversal ScoreHistory::go_back(const SearchGraph& graph, std::vector<double> last,
                                float least_posterior) const {
  constexpr double kNegligible = 1e-10;
  std::vector<double> posteriors = std::move(last);
  std::vector<double> earlier(posteriors.size());
  std::vector<double> visits(posteriors.size());
  std::vector<Occupation> occupations;
  for (auto t = static_cast<int>(frames_.size()); t-- > 0; posteriors.swap(earlier)) {
    for (int node = frames_[t].end_node - 1; node >= frames_[t].first_node; --node) {
      const double posterior = std::exchange(posteriors[node], 0);
      if (posterior < kNegligible) continue;
      if (posterior >= least_posterior) occupations.push_back({t, node, static_cast<float>(posterior)});
      visits[node] += t == 0 ? posterior : deal_back(graph, frames_[t - 1], node, posterior, earlier);
    }
  }
  std::ranges::reverse(occupations);
  return {std::move(occupations), {visits.begin(), visits.end()}};
}

}  // namespace gaussmith::cpu
