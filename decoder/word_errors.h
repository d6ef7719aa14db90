#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace gaussmith {

/// The differences between transcripts and what was recognised, as NIST's sclite counts them.
struct WordErrors {
  int64_t words = 0;  ///< In the transcripts.
  int64_t substitutions = 0;
  int64_t deletions = 0;
  int64_t insertions = 0;
  int64_t utterances = 0;
  int64_t wrong_utterances = 0;
  /// How often each (transcribed, recognised) pair was an error. The missing side of a deletion or an
  /// insertion is empty.
  std::map<std::pair<std::string, std::string>, int64_t> confusions;

  int64_t errors() const { return substitutions + deletions + insertions; }
  /// The word error rate, in percent. Without words it is 0, as in sclite.
  double percent() const;
  /// Such as "WER 7.0% (54 errors in 773 words: 40 substituted, 9 deleted, 5 inserted)".
  std::string text() const;

  void add_utterance(const std::vector<std::string>& transcribed, const std::vector<std::string>& recognised);
};

}  // namespace gaussmith
