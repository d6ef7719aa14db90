#include "corpora/manifest_row.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "corpora/layouts.h"
#include "corpora/text_file.h"

namespace gaussmith {
namespace {

/// Each column's names, the surest first.
constexpr auto kColumnNames = std::to_array<std::pair<Column, std::string_view>>({
    {Column::kAudio,
     "audiofilepath audio audiopath audiofile wav wavfilename wavpath wavfile path filepath file filename"},
    {Column::kText, "text transcript transcription sentence normalizedtext words wrd word"},
    {Column::kSpeaker, "speaker speakerid spk spkid clientid"},
    {Column::kId, "utteranceid uttid id"},
    {Column::kStart, "start starttime begin offset"},
    {Column::kEnd, "end endtime stop"},
    {Column::kDuration, "duration"},
    {Column::kChannel, "channel"},
});

std::optional<double> seconds_in(const std::string& cell) {
  if (cell.empty()) return std::nullopt;
  const std::optional<double> seconds = number_in(cell);
  if (!seconds || !std::isfinite(*seconds))
    throw Error("the time {} is not a number of seconds", excerpt(cell));
  return seconds;
}

Utterance utterance_of_row(ManifestRow& row, AudioFinder& finder) {
  using enum Column;
  if (row[kAudio].empty()) throw Error("it names no audio");
  Utterance utterance{.id = row[kId], .speaker = row[kSpeaker], .audio = finder.find(row[kAudio])};
  if (row.contains(kText)) utterance.transcript = std::move(row[kText]);
  const std::optional<double> start = seconds_in(row[kStart]);
  utterance.start = start.value_or(0);
  utterance.end = seconds_in(row[kEnd]);
  // A duration without a start only describes the file, often rounded or in another unit.
  if (start && !utterance.end && !row[kDuration].empty())
    utterance.end = *start + *seconds_in(row[kDuration]);
  if (!row[kChannel].empty()) utterance.channel = channel_in(row[kChannel]);
  return utterance;
}

}  // namespace

std::map<Column, size_t> find_columns(std::span<const std::string> names) {
  static const auto known = [] {
    std::map<std::string, std::pair<Column, size_t>, std::less<>> ranks;
    for (const auto& [column, list] : kColumnNames) {
      for (const std::string_view name : fields_of(list))
        ranks.emplace(name, std::pair(column, ranks.size()));
    }
    return ranks;
  }();
  std::map<Column, size_t> columns;
  std::map<Column, size_t> ranks;
  for (size_t index = 0; index < names.size(); ++index) {
    std::string name = ascii_lower(names[index]);
    std::erase_if(
        name, [](char letter) { return (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9'); });
    const auto found = known.find(name);
    if (found == known.end()) continue;
    const auto [column, rank] = found->second;
    if (ranks.contains(column) && ranks[column] <= rank) continue;
    ranks[column] = rank;
    columns[column] = index;
  }
  return columns;
}

void add_row(ManifestRow row, const Location& where, AudioFinder& finder, Corpus& corpus) {
  try {
    corpus.utterances.push_back(utterance_of_row(row, finder));
    corpus.utterances.back().origin = where;
  } catch (const Error& error) {
    corpus.problems.push_back({where, error.what(), row[Column::kId]});
  }
}

}  // namespace gaussmith
