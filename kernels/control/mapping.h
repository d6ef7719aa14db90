#pragma once

#include "kernels/features.h"

namespace gaussmith::control {

Matrix map_utterance(const Matrix& frames, const FeatureMap& map, int utterance);

}  // namespace gaussmith::control
