#pragma once

#include <vector>

#include "kernels/alignment.h"
#include "kernels/features.h"

namespace gaussmith {

/// One shard's occupations, grouped by label, so that each mixture meets all its frames at once.
struct LabelIndex {
  struct Group {
    int label;
    int begin;  ///< Into rows and weights.
    int end;
  };

  std::vector<Group> groups;   ///< Only labels that occur, ascending.
  std::vector<int> rows;       ///< Of the shard; within a group, in the source's order.
  std::vector<float> weights;  ///< Empty where all are 1.
};

LabelIndex index_labels(const FrameLayout& layout, int shard, int labels, const OccupationSource& source);

}  // namespace gaussmith
