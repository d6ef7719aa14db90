#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "am/model.h"

namespace gaussmith {

// What PocketSphinx and HTK have in common: each computes its own cepstra and deltas, an utterance
// at a time, and looks phones up in a list of all triphones.

/// Refuses a model that needs more, and names the recipe that is called after `style`.
void require_plain_model(const Model& model, FrontEndStyle style, std::string_view decoder);

/// Refuses a model with more triphones than a decoder can be expected to load, at `lines_each`.
void require_listable_triphones(const Model& model, int lines_each, std::string_view decoder,
                                std::string_view recipe);

/// The lexicon's phones as ASCII identifiers that differ in more than case.
std::vector<std::string> plain_phone_names(const Lexicon& lexicon);

/// Whether a dictionary without probabilities would lose something.
inline bool has_probabilities(const Pronunciation& pronunciation) {
  return pronunciation != Pronunciation{pronunciation.phones};
}

}  // namespace gaussmith
