#include "kernels/label_index.h"

#include "base/parallel.h"

namespace gaussmith {

LabelIndex index_labels(const FrameLayout& layout, int shard, int labels, const OccupationSource& source) {
  const int first = layout.first_utterance(shard);
  std::vector<std::vector<Occupation>> utterances(layout.first_utterance(shard + 1) - first);
  parallel_for(std::ssize(utterances),
               [&](int64_t at) { utterances[at] = source(first + static_cast<int>(at)); });

  std::vector<int> next(labels);
  bool weighted = false;
  for (const auto& occupations : utterances) {
    for (const Occupation& occupation : occupations) {
      ++next[occupation.label];
      weighted |= occupation.weight != 1;
    }
  }

  LabelIndex index;
  int total = 0;
  for (int label = 0; label < labels; ++label) {
    const int count = next[label];
    if (count > 0) index.groups.push_back({label, total, total + count});
    next[label] = total;
    total += count;
  }

  index.rows.resize(total);
  index.weights.resize(weighted ? total : 0);
  for (int at = 0; at < std::ssize(utterances); ++at) {
    const int first_row = layout.first_row(first + at);
    for (const Occupation& occupation : utterances[at]) {
      const int place = next[occupation.label]++;
      index.rows[place] = first_row + occupation.frame;
      if (weighted) index.weights[place] = occupation.weight;
    }
  }
  return index;
}

}  // namespace gaussmith
