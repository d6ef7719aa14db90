// A manifest of any kind, or the manifests at the top of a folder:
//
//   train.tsv  dev.tsv  test.tsv  validated.tsv  clips/

#include <algorithm>

#include "corpora/layouts.h"
#include "corpora/text_file.h"

namespace gaussmith {
namespace {

std::optional<Corpus> read_manifest(const Path& path) {
  const std::string text = read_text(path);
  const bool is_json = trimmed(text).starts_with('{') ||
                       ascii_lower(path.filename().native()).find(".json") != std::string::npos;
  if (!is_json) return read_csv_manifest(path, text);
  std::optional<Corpus> corpus = read_lhotse(path, text);
  return corpus ? corpus : read_json_manifest(path, text);
}

bool has_manifest_extension(Path file) {
  if (extension_of(file) == ".gz") file.replace_extension();
  const std::string extension = extension_of(file);
  return extension == ".csv" || extension == ".tsv" || extension == ".jsonl" || extension == ".json";
}

/// Keeps the files that have, or that lack, the word in their names, if there are any.
void prefer(std::vector<Path>& files, std::string_view word, bool present) {
  const auto unwanted = [&](const Path& file) {
    std::string name = ascii_lower(file.filename().native());
    std::ranges::replace_if(
        name, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
    return (std::ranges::count(fields_of(name), word) > 0) != present;
  };
  if (!std::ranges::all_of(files, unwanted)) std::erase_if(files, unwanted);
}

std::vector<Path> manifests_in(const Path& folder, Split split) {
  std::vector<Path> files = files_in(folder);
  std::erase_if(files, [](const Path& file) { return !has_manifest_extension(file); });
  prefer(files, "supervisions", true);
  // Common Voice's lists of rejected clips and of other things than clips.
  for (const char* word : {"invalidated", "reported", "sentences", "durations"}) prefer(files, word, false);
  if (split != Split::kAll) prefer(files, split == Split::kTrain ? "train" : "test", true);
  prefer(files, "validated", true);
  return files;
}

}  // namespace

std::optional<Corpus> read_manifests(const Path& path, const CorpusOptions& options) {
  if (!is_folder(path)) return read_manifest(path);
  Corpus corpus;
  for (const Path& file : manifests_in(path, options.split)) {
    try {
      std::optional<Corpus> part = read_manifest(file);
      const auto transcribed = [](const Utterance& utterance) { return utterance.transcript.has_value(); };
      if (!part || std::ranges::none_of(part->utterances, transcribed)) continue;
      corpus.layout = part->layout;
      std::ranges::move(part->utterances, std::back_inserter(corpus.utterances));
      std::ranges::move(part->problems, std::back_inserter(corpus.problems));
    } catch (const Error& error) {
      corpus.problems.push_back(problem_from(error, file));
    }
  }
  if (corpus.layout.empty() && corpus.problems.empty()) return std::nullopt;
  return corpus;
}

}  // namespace gaussmith
