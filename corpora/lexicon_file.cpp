// One pronunciation a line, as CMUdict, Kaldi and the Montreal Forced Aligner write them:
//
//   ;;; a comment
//   READ(2)  R EH D  # past tense
//   read 0.5 r iy d
//   read  0.99  0.12  1.0  1.0  ɹ iː d

#include "corpora/lexicon_file.h"

#include <algorithm>

#include "base/error.h"
#include "base/progress.h"
#include "corpora/text_file.h"

namespace gaussmith {
namespace {

constexpr size_t kMostPhonesInWord = 500;
constexpr float kLeastProbability = 0.001F;

bool is_comment(const Line& line) {
  return line.text.starts_with('#') || line.text.starts_with(';') || line.text.starts_with("//");
}

/// Bare digits are not enough to make a probability: 1, 2 and 9 are phones of X-SAMPA.
bool is_decimal(std::string_view field) {
  return field.find_first_of(".,e") != field.npos && number_in(field).has_value();
}

/// What ends the word on every line, if something other than any white space does.
char word_separator(const std::vector<Line>& lines) {
  for (const char separator : {'\t', ';', ','}) {
    const auto has_it = [&](const Line& line) {
      return (separator == '\t' ? line.text : split_first(line.text).first).find(separator) != line.text.npos;
    };
    if (std::ranges::all_of(lines, has_it)) return separator;
  }
  return '\0';
}

LexiconEntry split_entry(const Line& line, char separator) {
  auto [word, rest] = split_first(line.text);
  if (separator != '\0' && !number_in(split_first(rest).first)) {
    const size_t end = line.text.find(separator);
    word = trimmed(line.text.substr(0, end));
    rest = line.text.substr(end + 1);
  } else if (separator == ';' || separator == ',') {
    word = word.substr(0, word.find(separator));
    rest = line.text.substr(word.size() + 1);
  }
  LexiconEntry entry{.word = without_variant(word), .phones = fields_of(rest), .line = line.number};
  const auto starts_comment = [](std::string_view field) { return field.starts_with('#') || field == ";;;"; };
  entry.phones.erase(std::ranges::find_if(entry.phones, starts_comment), entry.phones.end());
  return entry;
}

bool is_header(const LexiconEntry& entry) {
  if (entry.phones.size() != 1 || ascii_lower(entry.word) != "word") return false;
  const std::string column = ascii_lower(entry.phones[0]);
  return column.starts_with("pron") || column.starts_with("phon") || column == "ipa";
}

/// Whether a 1 after the word is a probability, which only the file as a whole can tell.
bool one_is_probability(const std::vector<LexiconEntry>& entries) {
  bool all_have_one = true;
  bool some_have_decimal = false;
  bool one_is_phone = false;
  for (const LexiconEntry& entry : entries) {
    if (entry.phones.empty()) continue;
    const bool decimal = is_decimal(entry.phones[0]);
    some_have_decimal |= decimal;
    all_have_one &= decimal || entry.phones[0] == "1";
    one_is_phone |= std::find(entry.phones.begin() + 1, entry.phones.end(), "1") != entry.phones.end();
  }
  return all_have_one || (some_have_decimal && !one_is_phone);
}

float probability_in(std::string_view field, const Location& where) {
  const double value = number_in(field).value_or(-1);
  if (!(value >= 0 && value <= 1)) {
    throw Error("{}: the probability {} is not between 0 and 1", where.text(), excerpt(field));
  }
  return std::max(static_cast<float>(value), kLeastProbability);
}

/// Of four numbers, the last two correct the chance of a pause before the word; they are not used.
void take_probabilities(LexiconEntry& entry, bool one_counts, const std::string& path) {
  std::vector<std::string_view>& fields = entry.phones;
  if (fields.empty()) return;
  const bool has_pause = fields.size() > 1 && is_decimal(fields[1]);
  if (!is_decimal(fields[0]) && !(fields[0] == "1" && (one_counts || has_pause))) return;
  entry.probability = probability_in(fields[0], {path, entry.line});
  int count = 1;
  if (has_pause) {
    entry.pause_probability = std::min(probability_in(fields[1], {path, entry.line}), 1 - kLeastProbability);
    count = fields.size() > 3 && number_in(fields[2]) && number_in(fields[3]) ? 4 : 2;
  }
  fields.erase(fields.begin(), fields.begin() + count);
}

void check_entry(const LexiconEntry& entry, const std::string& path) {
  if (entry.word.empty()) throw Error("{}:{}: there is no word before the phones", path, entry.line);
  if (entry.phones.empty())
    throw Error("{}:{}: the word {} has no phones", path, entry.line, excerpt(entry.word));
  if (entry.phones.size() > kMostPhonesInWord) {
    throw Error("{}:{}: a word may have at most {} phones", path, entry.line, kMostPhonesInWord);
  }
  if (const auto number = std::ranges::find_if(entry.phones, is_decimal); number != entry.phones.end()) {
    throw Error("{}:{}: the number {} stands among the phones", path, entry.line, excerpt(*number));
  }
}

/// The Error has a line for each malformed entry, so that all can be mended at once.
void finish_entries(std::vector<LexiconEntry>& entries, const std::string& path) {
  constexpr int kMostFaults = 50;
  const bool one_counts = one_is_probability(entries);
  std::string faults;
  for (int count = 0; LexiconEntry & entry : entries) {
    try {
      take_probabilities(entry, one_counts, path);
      check_entry(entry, path);
    } catch (const Error& error) {
      faults.append(count > 0 ? "\n" : "").append(error.what());
      if (++count == kMostFaults) break;
    }
  }
  if (!faults.empty()) throw Error("{}", faults);
}

}  // namespace

std::string_view without_variant(std::string_view word) {
  const size_t open = word.rfind('(');
  if (open == word.npos || open == 0 || !word.ends_with(')') || open + 2 == word.size()) return word;
  return word.find_first_not_of("0123456789", open + 1) == word.size() - 1 ? word.substr(0, open) : word;
}

std::vector<LexiconEntry> parse_lexicon(std::string_view text, const std::string& path) {
  std::vector<Line> lines = lines_of(text);
  std::erase_if(lines, is_comment);
  const char separator = word_separator(lines);
  std::vector<LexiconEntry> entries;
  entries.reserve(lines.size());
  for (const Line& line : lines) {
    LexiconEntry entry = split_entry(line, separator);
    if (!entries.empty() || !is_header(entry)) entries.push_back(std::move(entry));
  }
  finish_entries(entries, path);
  const auto is_phrase = [](const LexiconEntry& entry) { return !split_first(entry.word).second.empty(); };
  if (const auto phrase = std::ranges::find_if(entries, is_phrase); phrase != entries.end()) {
    warn("{}:{}: entries of several words, such as {}, are not used", path, phrase->line,
         excerpt(phrase->word));
    std::erase_if(entries, is_phrase);
  }
  if (entries.empty()) throw Error("{}: the lexicon has no words", path);
  return entries;
}

}  // namespace gaussmith
