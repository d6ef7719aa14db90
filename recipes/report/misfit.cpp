#include "recipes/report/misfit.h"

#include <cmath>
#include <numbers>

#include "am/transcript_search.h"

namespace gaussmith {
namespace {

/// By mixture, about the mean log-likelihood of its own frames. Without this yardstick, some phones would
/// always look worse than others.
std::vector<double> usual_log_likelihoods(const Mixtures& mixtures) {
  std::vector<double> usual(mixtures.size());
  for (int mixture = 0; mixture < mixtures.size(); ++mixture) {
    for (int at = mixtures.starts[mixture]; at < mixtures.starts[mixture + 1]; ++at) {
      const double weight = mixtures.weights[at];
      double entropy = 0;
      for (const float variance : mixtures.variances.row(at))
        entropy += std::log(2 * std::numbers::pi * std::numbers::e * variance) / 2;
      usual[mixture] += weight * (std::log(weight) - entropy);
    }
  }
  return usual;
}

}  // namespace

std::vector<double> transcript_misfits(const Training& training) {
  const Speech& speech = training.extraction.speech;
  const Model& model = training.state.model;
  const std::vector<double> usual = usual_log_likelihoods(model.mixtures);
  const auto first = training.prepared.transcripts.begin() + speech.first_utterance;
  const std::vector<Transcript> transcripts(first, first + speech.utterances());
  const FeaturesHandle features = model_features(model, speech, training.state.transforms);
  std::vector<double> misfits(speech.utterances(), NAN);
  const auto measure = [&](int utterance, const TrainingGraph& graph, const Traversal& path) {
    double expected = 0;
    for (const Occupation& frame : path.occupations)
      expected += usual[graph.search.nodes[frame.label].mixture];
    misfits[utterance] = (expected - path.log_likelihood) / static_cast<double>(path.occupations.size());
  };
  search_transcripts(model, model.mixtures, speech.backend, *features, transcripts,
                     {.beam = static_cast<float>(training.recipe.stages.back().beam)}, measure);
  return speech.cluster.join(std::move(misfits));
}

}  // namespace gaussmith
