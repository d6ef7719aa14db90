#pragma once

namespace gaussmith {

/// A path's score is its acoustic and transition log-likelihood, plus `language_weight` times the
/// logarithms of its word, pronunciation and pause probabilities, less `word_penalty` for each word.
struct DecodingOptions {
  double language_weight = 14;
  double word_penalty = -15;
  double beam = 160;        ///< Paths that score this much under the best are dropped.
  int most_active = 10000;  ///< The beam narrows while more phones than this are being searched.
};

}  // namespace gaussmith
