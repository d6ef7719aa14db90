#pragma once

#include <vector>

#include "kernels/alignment.h"
#include "kernels/features.h"

namespace gaussmith::control {

/// A matrix for each utterance.
struct StoredFeatures : Features {
  StoredFeatures(const FrameLayout& frame_layout, int columns) : Features(frame_layout, columns) {}
  std::vector<Matrix> utterances;
};

struct StoredAlignment : Alignment {
  using Alignment::Alignment;
  std::vector<std::vector<Occupation>> utterances;
};

inline const StoredFeatures& stored(const Features& features) {
  return dynamic_cast<const StoredFeatures&>(features);
}

inline const StoredAlignment& stored(const Alignment& alignment) {
  return dynamic_cast<const StoredAlignment&>(alignment);
}

}  // namespace gaussmith::control
