#pragma once

#include <vector>

#include "am/model.h"
#include "kernels/speech.h"

namespace gaussmith {

/// fMLLR transforms by speaker, each [D, D + 1]. That of a speaker who is not adapted is empty.
using SpeakerTransforms = std::vector<Matrix>;

/// The features that the model scores: normalised, with deltas or projected, and adapted if
/// transforms are given.
FeaturesHandle model_features(const Model& model, const Speech& speech,
                              const SpeakerTransforms& transforms = {});

}  // namespace gaussmith
