#pragma once

#include <vector>

#include "am/forced_alignment.h"
#include "decoder/language_model.h"
#include "decoder/options.h"

namespace gaussmith {

/// The spoken words of each utterance. If the model adapts to speakers, a first pass finds the words to
/// adapt to, and a second decodes each speaker: adapted, if that speaker said enough.
std::vector<Transcript> recognise(const Model& model, const Speech& speech, const LanguageModel& language,
                                  const DecodingOptions& options);

}  // namespace gaussmith
