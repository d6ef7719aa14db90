#include "corpora/read_corpus.h"

#include <algorithm>
#include <charconv>

#include "corpora/layouts.h"
#include "corpora/text_file.h"

namespace gaussmith {
namespace {

int64_t transcript_count(const std::optional<Corpus>& corpus) {
  if (!corpus) return -1;
  return std::ranges::count_if(corpus->utterances,
                               [](const Utterance& entry) { return entry.transcript.has_value(); });
}

/// A folder may hold both manifests and transcripts beside the audio. Whichever transcribes more wins.
Corpus read_tree(const Path& root, const CorpusOptions& options) {
  std::optional<Corpus> listed = read_manifests(root, options);
  const std::vector<Path> files = files_under(root);
  std::optional<Corpus> found = read_librispeech(root, files);
  if (!found) found = read_folders(root, files, options);
  if (transcript_count(listed) > 0 && transcript_count(listed) >= transcript_count(found))
    return std::move(*listed);
  if (listed && transcript_count(found) <= 0) {
    throw Error("{}: {}", listed->problems[0].where.text(), listed->problems[0].message);
  }
  if (found) return std::move(*found);
  throw Error("{}: not a corpus: it holds no audio, wav.scp, etc/*.fileids or manifest", root.string());
}

Corpus read_any_layout(const Path& path, const CorpusOptions& options) {
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    throw Error("{}: cannot open: {}", path.string(), error ? error.message() : "No such file or directory");
  }
  for (const auto reader : {read_kaldi, read_sphinx, read_festival, read_one_recording}) {
    if (std::optional<Corpus> corpus = reader(path, options)) return std::move(*corpus);
  }
  if (is_folder(path)) return read_tree(path, options);
  if (std::optional<Corpus> corpus = read_manifests(path, options)) return std::move(*corpus);
  throw Error("{}: neither audio nor a manifest, which needs columns or keys named audio and text",
              path.string());
}

}  // namespace

int channel_in(std::string_view text) {
  int channel = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), channel).ptr;
  if (channel < 0 || end != text.data() + text.size()) {
    throw Error("the channel {} is not a number from 0", excerpt(text));
  }
  return channel;
}

Corpus read_corpus(const std::string& path, const CorpusOptions& options) {
  Corpus corpus = read_any_layout(path, options);
  corpus.path = path;
  finish_corpus(corpus, options);
  return corpus;
}

}  // namespace gaussmith
