#pragma once

#include "am/model_features.h"

namespace gaussmith {

/// One round of fMLLR toward model.mixtures. `features` were made with `current`, which may be
/// empty; `occupations` are labelled with mixtures, and those of silence and garbage are ignored.
/// A speaker with too little speech keeps what it had: an empty transform, at first. Score such a
/// speaker with model.speaker_independent().
SpeakerTransforms adapt_to_speakers(const Model& model, const Speech& speech, const Features& features,
                                    const OccupationSource& occupations, SpeakerTransforms current = {});

}  // namespace gaussmith
