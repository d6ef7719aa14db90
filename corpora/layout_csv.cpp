// Delimited manifests. Common Voice is one with its audio in clips/, and LJSpeech one without a header.
//
//   audio,speaker,text
//   anna/a01.wav,anna,"Good morning, Ben."
//
//   client_id <tab> path <tab> sentence <tab> up_votes ...
//
//   LJ001-0002|It was 1455.|It was fourteen fifty-five.

#include <algorithm>

#include "corpora/csv.h"
#include "corpora/layouts.h"
#include "corpora/manifest_row.h"

namespace gaussmith {
namespace {

constexpr int kMostTitleRows = 50;
constexpr std::string_view kManifestSeparators = "\t|;,";

struct ManifestShape {
  char separator = ',';
  int first_line = 0;
  std::vector<std::string> header;
  std::map<Column, size_t> columns;
};

/// Of the rows near the top that name an audio column, the one that names the most columns.
ManifestShape shape_by_header(std::string_view text) {
  ManifestShape best;
  for (const char separator : kManifestSeparators) {
    CsvReader reader(text, separator);
    for (int row = 0; row <= kMostTitleRows && reader.next(); ++row) {
      const std::map<Column, size_t> columns = find_columns(reader.fields());
      if (!columns.contains(Column::kAudio) || columns.size() <= best.columns.size()) continue;
      best = {separator, reader.line(), reader.fields(), columns};
    }
  }
  return best;
}

/// With no header, the rows start at the first one that begins with the name of some audio.
ManifestShape shape_by_audio(std::string_view text, AudioFinder& finder) {
  for (const char separator : kManifestSeparators) {
    CsvReader reader(text, separator);
    int first_line = 0;
    for (int row = 0; row <= kMostTitleRows && reader.next(); ++row) {
      if (reader.fields().size() < 2) continue;
      if (first_line == 0) first_line = reader.line();
      const std::string audio = finder.find(reader.fields()[0]);
      if (!is_file(audio) || !audio_rank(audio)) continue;
      // A sheet of file names and, say, ages or speakers is no manifest.
      if (separator != '|' && reader.fields().size() > 2) break;
      return {separator, first_line, {}, {{Column::kAudio, 0}, {Column::kText, 1}}};
    }
  }
  return {};
}

void add_csv_row(const CsvReader& reader, const ManifestShape& shape, const Path& path, AudioFinder& finder,
                 Corpus& corpus) {
  const std::vector<std::string>& fields = reader.fields();
  const Location where{path, reader.line()};
  const bool ljspeech = shape.header.empty() && shape.separator == '|';
  const size_t width = shape.header.empty() ? 2 : shape.header.size();
  if (fields.size() > width && !ljspeech) {
    corpus.problems.push_back(
        {where, fmt::format("the row has {} fields, not {}; put a text with '{}' in quotes", fields.size(),
                            width, shape.separator)});
    return;
  }
  ManifestRow row;
  for (const auto& [column, index] : shape.columns) row[column] = index < fields.size() ? fields[index] : "";
  if (ljspeech && fields.size() > 2) row[Column::kText] = fields.back();
  add_row(std::move(row), where, finder, corpus);
}

}  // namespace

std::optional<Corpus> read_csv_manifest(const Path& path, std::string_view text) {
  AudioFinder finder = AudioFinder::near(path.parent_path());
  ManifestShape shape = shape_by_header(text);
  if (shape.columns.empty()) shape = shape_by_audio(text, finder);
  if (shape.columns.empty()) return std::nullopt;

  Corpus corpus{.layout = shape.header.empty() && shape.separator == '|' ? "ljspeech" : "manifest"};
  if (std::ranges::count(shape.header, "client_id") > 0) corpus.layout = "commonvoice";
  for (CsvReader reader(text, shape.separator); reader.next();) {
    if (reader.line() < shape.first_line || reader.fields() == shape.header) continue;
    if (reader.fields()[0].starts_with("# ")) continue;
    add_csv_row(reader, shape, path, finder, corpus);
  }
  return corpus;
}

}  // namespace gaussmith
