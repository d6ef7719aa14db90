#pragma once

#include <span>
#include <vector>

#include "am/confidence.h"
#include "corpora/word_finder.h"
#include "formats/timed_speech.h"
#include "recipes/prepared_corpus.h"

namespace gaussmith {

/// An aligned utterance in seconds and in the user's own spelling. `tokens` are its transcript's.
TimedUtterance timed_utterance(const Model& model, const Utterance& utterance, const AudioInfo& audio,
                               std::span<const Token> tokens, const Segmentation& segmentation,
                               const Confidence& confidence);

/// Aligns a corpus that was prepared with the model's lexicon. What goes wrong joins its problems.
std::vector<TimedRecording> align_corpus(const Model& model, PreparedCorpus& prepared, Backend& backend);

/// Gives the model the words of `lexicon_path` (if not empty) and those of the corpus that it can spell.
/// Throws an Error if the model has no phones.
PreparedCorpus prepare_for_alignment(Model& model, Corpus corpus, const std::string& lexicon_path = "");

}  // namespace gaussmith
