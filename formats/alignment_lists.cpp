#include "formats/alignment_lists.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <tuple>

namespace gaussmith {
namespace {

double to_four_places(double value) { return std::round(value * 1e4) / 1e4; }

std::string without_spaces(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte <= ' '; }, '_');
  // These part the thousands of a number, which stays one word.
  for (const std::string_view space : {"\u00A0", "\u2007", "\u2009", "\u202F"}) {
    for (size_t at = 0; (at = text.find(space, at)) != std::string::npos;)
      text.replace(at, space.size(), 1, '_');
  }
  return text;
}

struct CtmWord {
  std::string recording;
  int channel;
  const TimedWord* word;
};

std::string ctm_fields(const CtmWord& place, double start, double end, const std::string& label) {
  return fmt::format("{} {} {:.4f} {:.4f} {}", place.recording, place.channel, to_four_places(start),
                     to_four_places(end) - to_four_places(start), without_spaces(label));
}

nlohmann::ordered_json word_json(const TimedWord& word) {
  auto phones = nlohmann::ordered_json::array();
  for (const TimedPhone& phone : word.phones) {
    phones.push_back({{"phone", phone.label}, {"start", phone.start}, {"end", phone.end}});
  }
  return {{"word", word.label},      {"start", word.start},
          {"end", word.end},         {"confidence", to_four_places(word.confidence)},
          {"unknown", word.unknown}, {"phones", std::move(phones)}};
}

nlohmann::ordered_json utterance_json(const TimedUtterance& utterance) {
  auto words = nlohmann::ordered_json::array();
  for (const TimedWord& word : utterance.words) words.push_back(word_json(word));
  return {{"id", utterance.source.id},
          {"speaker", utterance.source.speaker},
          {"recording", utterance.source.recording},
          {"start", utterance.source.start},
          {"end", utterance.source.end.value_or(0)},
          {"confidence", to_four_places(utterance.confidence)},
          {"untranscribed_speech", utterance.untranscribed_speech},
          {"words", std::move(words)}};
}

/// A spreadsheet would run a cell that starts like a formula.
std::string spreadsheet_cell(const std::string& text) {
  return fmt::format("{}{}", text.find_first_of("=+-@\"") == 0 ? "'" : "", without_spaces(text));
}

}  // namespace

CtmFiles ctm_files(std::span<const TimedRecording> recordings) {
  std::vector<CtmWord> words;
  for (const TimedRecording& recording : recordings) {
    for (const TimedUtterance& utterance : recording.utterances) {
      const Utterance& source = utterance.source;
      const bool whole =
          recording.utterances.size() == 1 && source.start == 0 && source.end == recording.seconds;
      const std::string name = whole ? source.id : without_spaces(recording.name);
      for (const TimedWord& word : utterance.words)
        words.push_back({name, source.channel.value_or(0) + 1, &word});
    }
  }
  std::ranges::stable_sort(words, {}, [](const CtmWord& entry) {
    return std::tie(entry.recording, entry.channel, entry.word->start);
  });
  CtmFiles files;
  for (const CtmWord& entry : words) {
    const TimedWord& word = *entry.word;
    files.words +=
        fmt::format("{} {:.4f}\n", ctm_fields(entry, word.start, word.end, word.label), word.confidence);
    for (const TimedPhone& phone : word.phones) {
      files.phones.append(ctm_fields(entry, phone.start, phone.end, phone.label)) += '\n';
    }
  }
  return files;
}

std::string alignments_json(std::span<const TimedRecording> recordings) {
  std::string text = "{\"utterances\": [";
  std::string_view separator = "\n";
  for (const TimedRecording& recording : recordings) {
    for (const TimedUtterance& utterance : recording.utterances) {
      text.append(std::exchange(separator, ",\n"));
      text += utterance_json(utterance).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
  }
  return text + "\n]}\n";
}

std::vector<const TimedUtterance*> least_confident_first(std::span<const TimedRecording> recordings) {
  std::vector<const TimedUtterance*> ranked;
  for (const TimedRecording& recording : recordings) {
    for (const TimedUtterance& utterance : recording.utterances) ranked.push_back(&utterance);
  }
  std::ranges::stable_sort(ranked, {}, &TimedUtterance::confidence);
  return ranked;
}

std::string warning_about(const TimedUtterance& utterance) {
  if (utterance.words.empty()) return "the transcript could not be aligned with the audio";
  return utterance.untranscribed_speech ? "the audio has far more speech than its transcript" : "";
}

std::string confidence_table(std::span<const TimedRecording> recordings) {
  std::string text = "utterance\tspeaker\tconfidence\tweakest_word\twarning\trecording\tstart\n";
  for (const TimedUtterance* utterance : least_confident_first(recordings)) {
    const auto weakest = std::ranges::min_element(utterance->words, {}, &TimedWord::confidence);
    text += fmt::format("{}\t{}\t{:.4f}\t{}\t{}\t{}\t{:.3f}\n", spreadsheet_cell(utterance->source.id),
                        spreadsheet_cell(utterance->source.speaker), utterance->confidence,
                        spreadsheet_cell(utterance->words.empty() ? "" : weakest->label),
                        warning_about(*utterance), spreadsheet_cell(utterance->source.recording),
                        utterance->source.start);
  }
  return text;
}

}  // namespace gaussmith
