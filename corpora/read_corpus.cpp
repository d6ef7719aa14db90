#include "corpora/read_corpus.h"

#include <charconv>

#include "corpora/layouts.h"
#include "corpora/text_file.h"

namespace gaussmith {
namespace {

Corpus read_any_layout(const Path& path, const CorpusOptions& options) {
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    throw Error("{}: cannot open: {}", path.string(), error ? error.message() : "No such file or directory");
  }
  for (const auto reader : {read_kaldi, read_sphinx}) {
    if (std::optional<Corpus> corpus = reader(path, options)) return std::move(*corpus);
  }
  if (is_folder(path)) {
    const std::vector<Path> files = files_under(path);
    for (const auto reader : {read_librispeech}) {
      if (std::optional<Corpus> corpus = reader(path, files)) return std::move(*corpus);
    }
  }
  throw Error("{}: not a corpus: expected a folder of audio, a Kaldi or Sphinx folder, or a manifest",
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

Problem problem_from(const Error& error, const std::string& file) {
  Problem problem{{file}};
  std::string_view message = error.what();
  if (message.starts_with(file + ":")) {
    message.remove_prefix(file.size() + 1);
    const char* end =
        std::from_chars(message.data(), message.data() + message.size(), problem.where.line).ptr;
    if (problem.where.line > 0) message.remove_prefix(end + 1 - message.data());
  }
  problem.message = trimmed(message);
  return problem;
}

Corpus read_corpus(const std::string& path, const CorpusOptions& options) {
  Corpus corpus = read_any_layout(path, options);
  corpus.path = path;
  finish_corpus(corpus, options);
  return corpus;
}

}  // namespace gaussmith
