#include "kernels/cpu/adaptation_runs.h"

#include <algorithm>
#include <numeric>

namespace gaussmith::cpu {
namespace {

constexpr int kLongestRun = 2048;

std::vector<int> groups_of_rows(const FrameLayout& layout, int shard, std::span<const int> group_of) {
  std::vector<int> groups;
  for (int utterance = layout.first_utterance(shard); utterance < layout.first_utterance(shard + 1);
       ++utterance) {
    groups.insert(groups.end(), layout.frames_of(utterance), group_of[utterance]);
  }
  return groups;
}

LabelIndex grouped_occupations(const LabelIndex& all, const std::vector<int>& group_of_row) {
  LabelIndex kept;
  for (const auto& [label, begin, end] : all.groups) {
    const auto before = static_cast<int>(kept.rows.size());
    for (int place = begin; place < end; ++place) {
      if (group_of_row[all.rows[place]] < 0) continue;
      kept.rows.push_back(all.rows[place]);
      if (!all.weights.empty()) kept.weights.push_back(all.weights[place]);
    }
    const auto after = static_cast<int>(kept.rows.size());
    if (after > before) kept.groups.push_back({label, before, after});
  }
  return kept;
}

}  // namespace

AdaptationRuns::AdaptationRuns(const LabelIndex& all, const FrameLayout& layout, int shard,
                               std::span<const int> group_of) {
  const std::vector<int> group_of_row = groups_of_rows(layout, shard, group_of);
  index = grouped_occupations(all, group_of_row);

  place_starts.resize(group_of_row.size() + 1);
  for (const int row : index.rows) ++place_starts[row];
  std::inclusive_scan(place_starts.begin(), place_starts.end(), place_starts.begin());
  places.resize(index.rows.size());
  for (auto place = static_cast<int>(places.size()); place-- > 0;)
    places[--place_starts[index.rows[place]]] = place;

  for (int row = 0; row < std::ssize(group_of_row); ++row) {
    if (places_of(row).empty()) continue;
    const auto at = static_cast<int>(rows.size());
    if (runs.empty() || runs.back().group != group_of_row[row] || at - runs.back().begin == kLongestRun) {
      runs.push_back({group_of_row[row], at, at});
    }
    rows.push_back(row);
    ++runs.back().end;
  }
}

}  // namespace gaussmith::cpu
