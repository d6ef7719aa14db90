#pragma once

#include "am/model.h"
#include "am/totals.h"
#include "kernels/speech.h"

namespace gaussmith {

// Both take occupations that are labelled with the model's mixtures, and use only those of speech.

/// LDA over `splice` frames on each side, with the model's mixtures as its classes.
Filter discriminant_projection(const Model& model, const Speech& speech, const OccupationSource& occupations,
                               int splice, int dimension);

/// One round of MLLT, which turns the model's projection and means. Its features must then be made anew.
void decorrelate(Model& model, const Frames& frames, const OccupationSource& occupations);

}  // namespace gaussmith
