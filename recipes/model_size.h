#pragma once

#include <cstdint>

#include "recipes/recipe.h"

namespace gaussmith {

struct ModelSize {
  int states;  ///< Of a tree.
  int gaussians;
};

/// What the stage asks for or, where it leaves that open, what suits so much audio.
ModelSize model_size(const Stage& stage, double hours);

}  // namespace gaussmith
