#pragma once

#include <vector>

#include "am/forced_alignment.h"
#include "am/moments.h"
#include "am/totals.h"

namespace gaussmith {

struct SeenContext {
  Triphone triphone;
  int state;
  Moments moments;
};

/// Every state of a speech phone in every context that the corpus has, in order of phone and state.
std::vector<SeenContext> seen_contexts(const Frames& frames, const std::vector<Segmentation>& segmentations,
                                       int states_per_phone);

/// How many equally common contexts would be as varied as these: the exponential of their entropy.
double variety(const std::vector<SeenContext>& contexts);

}  // namespace gaussmith
