#include "recipes/feature_files.h"

#include <filesystem>

#include "base/files.h"
#include "base/names.h"
#include "base/parallel.h"
#include "base/profile.h"
#include "formats/htk_features.h"
#include "formats/kaldi_features.h"
#include "formats/numpy_features.h"
#include "kernels/deltas.h"

namespace gaussmith {
namespace {

/// The frames of each of a shard's utterances.
std::vector<Matrix> fetch_utterances(Backend& backend, const Features& features, int shard) {
  const FrameLayout& layout = features.layout();
  std::vector<Matrix> utterances;
  std::vector<FrameId> frames;
  for (int utterance = layout.first_utterance(shard); utterance < layout.first_utterance(shard + 1);
       ++utterance) {
    frames.clear();
    for (int frame = 0; frame < layout.frames_of(utterance); ++frame) frames.push_back({utterance, frame});
    utterances.push_back(backend.fetch(features, frames));
  }
  return utterances;
}

/// Ids may hold slashes, which must not lead out of the folder.
std::string feature_file_name(const std::string& id, FeatureFormat format) {
  std::string name;
  for (const char letter : id) {
    name += letter == '/' || letter == '%' ? fmt::format("%{:02X}", int{letter}) : std::string(1, letter);
  }
  return name + '.' + name_of(format, kFeatureFormatNames);
}

void write_archive(const Corpus& corpus, Backend& backend, const Features& features,
                   const FeatureOutput& output) {
  std::filesystem::path path = std::filesystem::absolute(output.path);
  if (!output.single_file && path.extension() != ".ark") path /= "feats.ark";
  KaldiArchive archive{path.lexically_normal()};
  constexpr size_t kEntryBytes = 128;
  archive.bytes.reserve(features.layout().frames() * features.dimension() * sizeof(float) +
                        corpus.utterances.size() * kEntryBytes);
  auto utterance = corpus.utterances.begin();
  for (int shard = 0; shard < features.layout().shards(); ++shard) {
    for (const Matrix& frames : fetch_utterances(backend, features, shard)) {
      if (!frames.empty()) archive.add(utterance->id, frames);
      ++utterance;
    }
  }
  write_file(path, archive.bytes);
  if (!output.single_file) write_file(path.replace_extension(".scp"), archive.script);
}

void write_separately(const Corpus& corpus, Backend& backend, const Features& features,
                      const FrontEnd& front_end, const FeatureOutput& output) {
  for (int shard = 0; shard < features.layout().shards(); ++shard) {
    const std::vector<Matrix> utterances = fetch_utterances(backend, features, shard);
    parallel_for(std::ssize(utterances), [&](int64_t index) {
      const Matrix& frames = utterances[index];
      if (frames.empty()) return;
      const std::string& id = corpus.utterances[features.layout().first_utterance(shard) + index].id;
      write_file(
          output.single_file ? output.path : output.path + '/' + feature_file_name(id, output.format),
          output.format == FeatureFormat::kHtk ? htk_features(frames, front_end) : numpy_features(frames),
          /*durable=*/false);
    });
  }
}

}  // namespace

bool is_single_recording(const Corpus& corpus) {
  std::error_code error;
  return corpus.utterances.size() == 1 &&
         std::filesystem::equivalent(corpus.utterances[0].audio, corpus.path, error);
}

int write_features(const Corpus& corpus, const Speech& speech, const FrontEnd& front_end,
                   const FeatureOutput& output) {
  FeaturesHandle features = speech.cepstra;
  if (output.deltas || !speech.means.empty()) {
    features = speech.backend.derive(
        *features, {speech.means, output.deltas ? delta_filters(front_end) : std::vector<Filter>{}});
  }
  const Timed timed("write features");
  if (output.format == FeatureFormat::kKaldi) {
    write_archive(corpus, speech.backend, *features, output);
  } else {
    write_separately(corpus, speech.backend, *features, front_end, output);
  }
  return features->dimension();
}

}  // namespace gaussmith
