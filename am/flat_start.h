#pragma once

#include <vector>

#include "am/forced_alignment.h"

namespace gaussmith {

/// A first alignment, from no model at all: quiet stretches are silence, and the transcript's states
/// share the other frames equally. By utterance, labelled with the mixtures of a monophone tree.
std::vector<std::vector<Occupation>> flat_start(const Model& model, const Speech& speech,
                                                const std::vector<Transcript>& transcripts);

}  // namespace gaussmith
