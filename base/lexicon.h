#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace gaussmith {

/// The two phones that are not speech come first in every phone set.
inline constexpr int kSilencePhone = 0;
inline constexpr int kGarbagePhone = 1;
inline constexpr int kFirstSpeechPhone = 2;
inline constexpr bool is_speech(int phone) { return phone >= kFirstSpeechPhone; }

/// Stands for noises and for words that the lexicon lacks.
inline constexpr int kUnknownWord = 0;

struct Pronunciation {
  std::vector<int> phones;         ///< Never empty.
  float probability = 1;           ///< Relative to the word's likeliest pronunciation; above 0.
  float pause_probability = 0.5F;  ///< That silence follows; strictly between 0 and 1.

  bool operator==(const Pronunciation&) const = default;
};

struct Word {
  std::string spelling;                       ///< As in the user's lexicon; unique.
  std::vector<Pronunciation> pronunciations;  ///< Never empty.

  bool operator==(const Word&) const = default;
};

/// False for silences and noises.
inline bool is_spoken(const Word& word) {
  return std::ranges::any_of(word.pronunciations, [](const Pronunciation& pronunciation) {
    return std::ranges::any_of(pronunciation.phones, is_speech);
  });
}

struct Lexicon {
  std::vector<std::string> phones{"SIL", "SPN"};
  std::vector<Word> words{{"<unk>", {{{kGarbagePhone}}}}};
  bool graphemic = false;  ///< Phones are letters, so new words can be spelt out.
  std::string language;    ///< BCP 47 tag for case and for numbers; empty if not given.

  bool operator==(const Lexicon&) const = default;
};

}  // namespace gaussmith
