#pragma once

#include <span>
#include <vector>

#include "kernels/label_index.h"

namespace gaussmith::cpu {

/// The occupations of a shard that belong to a group, both by label and by frame.
struct AdaptationRuns {
  /// Occupied frames of one group, as many as are summed in float32.
  struct Run {
    int group;
    int begin;  ///< Into `rows`.
    int end;
  };

  AdaptationRuns(const LabelIndex& all, const FrameLayout& layout, int shard, std::span<const int> group_of);

  /// Where in `index` the occupations of the row are.
  std::span<const int> places_of(int row) const {
    return {places.data() + place_starts[row], places.data() + place_starts[row + 1]};
  }

  LabelIndex index;
  std::vector<int> place_starts;
  std::vector<int> places;
  std::vector<int> rows;
  std::vector<Run> runs;
};

}  // namespace gaussmith::cpu
