#include "corpora/transcript_tiers.h"

#include <algorithm>
#include <functional>

#include "corpora/text_file.h"

namespace gaussmith {
namespace {

/// Whether a tier is called, or ends in " - ", one of these names.
bool is_called(const TextGrid::Tier& tier, std::initializer_list<std::string_view> names) {
  const std::string name = ascii_lower(trimmed(tier.name));
  const size_t dash = name.rfind(" - ");
  return std::ranges::count(names, dash == name.npos ? name : name.substr(dash + 3)) > 0;
}

bool is_named_transcript(const TextGrid::Tier& tier) {
  return is_called(tier, {"transcript", "transcription", "orthography", "ort"});
}

/// Leaves the tiers that hold transcripts. A tier of single words does so only if no other does.
void keep_transcript_tiers(std::vector<TextGrid::Tier>& tiers) {
  for (TextGrid::Tier& tier : tiers) {
    std::erase_if(tier.intervals, [](const auto& interval) { return trimmed(interval.text).empty(); });
  }
  std::erase_if(tiers, [](const TextGrid::Tier& tier) {
    return tier.has_points || tier.intervals.empty() ||
           is_called(tier, {"phones", "phone", "phonemes", "syllables", "notes", "comments", "translation",
                            "gloss", "glosses"});
  });
  // Beside a tier that says it is the transcript, others are annotations and not speakers.
  if (std::ranges::any_of(tiers, is_named_transcript)) std::erase_if(tiers, std::not_fn(is_named_transcript));
  const auto has_words = [](const TextGrid::Tier& tier) { return is_called(tier, {"words", "word"}); };
  if (std::ranges::any_of(tiers, has_words)) {
    std::erase_if(tiers, [](const TextGrid::Tier& tier) { return is_called(tier, {"segments", "segment"}); });
  }
  if (!std::ranges::all_of(tiers, has_words)) std::erase_if(tiers, has_words);
}

/// Words that touch were spoken in one breath, and are too short to stand alone.
void join_touching(std::vector<TextGrid::Interval>& words) {
  std::vector<TextGrid::Interval> runs;
  for (TextGrid::Interval& word : words) {
    if (runs.empty() || runs.back().end != word.start) {
      runs.push_back(std::move(word));
    } else {
      runs.back().end = word.end;
      runs.back().text.append(" ").append(word.text);
    }
  }
  words = std::move(runs);
}

std::optional<std::string> speaker_of_tier(const TextGrid::Tier& tier) {
  const bool names_contents =
      is_named_transcript(tier) || is_called(tier, {"", "words", "word", "text", "utterance", "utterances",
                                                    "sentence", "sentences", "phrase", "phrases"});
  if (!names_contents) return tier.name;
  const size_t dash = tier.name.rfind(" - ");
  return dash == std::string::npos ? std::nullopt : std::optional(tier.name.substr(0, dash));
}

}  // namespace

std::vector<TranscriptTier> transcript_tiers(TextGrid grid) {
  keep_transcript_tiers(grid.tiers);
  std::vector<TranscriptTier> tiers;
  for (TextGrid::Tier& tier : grid.tiers) {
    if (is_called(tier, {"words", "word"})) join_touching(tier.intervals);
    tiers.push_back({tier.name, speaker_of_tier(tier), std::move(tier.intervals)});
  }
  return tiers;
}

}  // namespace gaussmith
