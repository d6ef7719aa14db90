// Audio beside its transcript, with a folder for each speaker. In a TextGrid, each labelled interval
// is an utterance and each tier a speaker.
//
//   anna/greeting.wav    anna/greeting.lab    Good morning!
//   ben/story.FLAC       ben/story.txt
//   interview.mp3        interview.TextGrid

#include <algorithm>
#include <array>
#include <set>

#include "corpora/layouts.h"
#include "corpora/read_textgrid.h"
#include "corpora/text_file.h"
#include "corpora/transcript_tiers.h"
#include "corpora/unicode.h"

namespace gaussmith {
namespace {

/// In order of preference.
constexpr auto kTranscriptExtensions = std::to_array<std::string_view>({".lab", ".txt", ".textgrid"});

struct Namesakes {
  std::vector<Path> audio;
  std::map<std::string, Path> transcripts;  ///< By extension.
};

/// Groups files by stem. Case tells stems apart only where both spellings have audio.
std::map<std::string, Namesakes> group_by_stem(std::span<const Path> files) {
  const auto stem_of = [](Path file) { return composed(file.replace_extension().native()); };
  std::map<std::string, Namesakes> groups;
  std::map<std::string, std::string> stems;
  for (const Path& file : files) {
    if (!audio_rank(file)) continue;
    groups[stem_of(file)].audio.push_back(file);
    stems.emplace(folded(stem_of(file)), stem_of(file));
  }
  for (const Path& file : files) {
    if (std::ranges::count(kTranscriptExtensions, extension_of(file)) == 0) continue;
    std::string stem = stem_of(file);
    if (audio_rank(stem) && !groups.contains(stem)) stem = stem_of(stem);
    if (!groups.contains(stem) && stems.contains(folded(stem))) stem = stems[folded(stem)];
    groups[stem].transcripts.emplace(extension_of(file), file);
  }
  return groups;
}

void add_textgrid(Utterance whole, Corpus& corpus) {
  std::vector<TranscriptTier> tiers = transcript_tiers(read_textgrid(whole.textgrid));
  if (tiers.empty()) {
    whole.transcript = "";
    corpus.utterances.push_back(whole);
  }
  for (TranscriptTier& tier : tiers) {
    for (TextGrid::Interval& interval : tier.utterances) {
      Utterance& utterance = corpus.utterances.emplace_back(whole);
      utterance.speaker = tier.speaker.value_or(whole.speaker);
      utterance.start = std::max(interval.start, 0.0);
      utterance.end = interval.end;
      utterance.transcript = std::move(interval.text);
      utterance.origin.line = interval.line;
    }
  }
}

/// HTK and Festival also call their lists of timed labels .lab.
bool is_timed_labels(const std::vector<Line>& lines) {
  return lines.size() > 1 && std::all_of(lines.begin() + 1, lines.end(), [](const Line& line) {
           const std::vector<std::string_view> fields = fields_of(line.text);
           return fields.size() >= 3 && number_in(fields[0]) && number_in(fields[1]);
         });
}

/// TIMIT puts the numbers of the first and last sample before the words.
std::string_view without_sample_range(std::string_view text) {
  constexpr double kFewestSamples = 4000;
  const auto [first, rest] = split_first(text);
  const auto [last, words] = split_first(rest);
  return first == "0" && number_in(last) > kFewestSamples && !words.empty() ? words : text;
}

void add_plain_text(Utterance utterance, Corpus& corpus) {
  const std::string text = read_text(utterance.origin.file);
  const std::vector<Line> lines = lines_of(text);
  if (is_timed_labels(lines)) throw Error("it lists times and labels; expected the words alone");
  utterance.transcript = without_sample_range(trimmed(text));
  utterance.origin.line = lines.empty() ? 1 : lines[0].number;
  corpus.utterances.push_back(std::move(utterance));
}

void add_recording(const Namesakes& files, const Path& root, const CorpusOptions& options, Corpus& corpus) {
  const Path audio = *std::ranges::min_element(files.audio, {}, audio_rank);
  for (const Path& other : files.audio) {
    if (other == audio) continue;
    const Location where{other};
    corpus.problems.push_back({where, audio.filename().string() + " is used in its place", "", false});
  }
  const Path name = audio.lexically_relative(root).replace_extension();
  Utterance utterance{.speaker = name.has_parent_path() ? name.parent_path().string() : folder_name(root),
                      .audio = audio,
                      .recording = name,
                      .origin = {audio}};
  const auto* const extension = std::ranges::find_if(kTranscriptExtensions, [&](std::string_view known) {
    return files.transcripts.contains(std::string(known));
  });
  if (extension == kTranscriptExtensions.end()) return corpus.utterances.push_back(std::move(utterance));

  utterance.origin.file = files.transcripts.at(std::string(*extension));
  if (files.transcripts.contains(".textgrid")) utterance.textgrid = files.transcripts.at(".textgrid");
  try {
    (*extension == ".textgrid" ? add_textgrid : add_plain_text)(utterance, corpus);
  } catch (const Error& error) {
    corpus.problems.push_back(problem_from(error, utterance.origin.file));
    corpus.problems.back().skipped = options.needs_transcripts;
    if (!options.needs_transcripts) corpus.utterances.push_back(std::move(utterance));
  }
}

}  // namespace

std::optional<Corpus> read_folders(const Path& root, std::span<const Path> files,
                                   const CorpusOptions& options) {
  std::set<Path> folders_with_audio;
  for (const Path& file : files) {
    if (audio_rank(file)) folders_with_audio.insert(file.parent_path());
  }
  if (folders_with_audio.empty()) return std::nullopt;
  Corpus corpus{.layout = "folders"};
  for (const auto& [stem, group] : group_by_stem(files)) {
    if (!group.audio.empty()) {
      add_recording(group, root, options, corpus);
      continue;
    }
    for (const auto& [extension, file] : group.transcripts) {
      if (!folders_with_audio.contains(file.parent_path())) continue;
      // A .txt at the top is as likely a README or a lexicon as a transcript.
      if (extension == ".txt" && !file.lexically_relative(root).has_parent_path()) continue;
      const Location where{file};
      corpus.problems.push_back({where, "there is no audio of the same name beside it"});
    }
  }
  return corpus;
}

std::optional<Corpus> read_one_recording(const Path& path, const CorpusOptions& options) {
  if (is_folder(path) || !audio_rank(path)) return std::nullopt;
  const Path root = path.has_parent_path() ? path.parent_path() : ".";
  std::vector<Path> files = files_in(root);
  std::erase_if(files, [](const Path& file) { return audio_rank(file).has_value(); });
  files.push_back(root / path.filename());
  Corpus corpus{.layout = "folders"};
  for (const auto& [stem, group] : group_by_stem(files)) {
    if (!group.audio.empty()) add_recording(group, root, options, corpus);
  }
  return corpus;
}

}  // namespace gaussmith
