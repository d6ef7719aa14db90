#include "am/forced_alignment.h"

#include "am/speaker_adaptation.h"
#include "am/transcript_search.h"

namespace gaussmith {
namespace {

/// Wider than in training, since speech that the model has not seen fits it less well.
constexpr float kUnseenSpeechBeam = 400;
constexpr int kAdaptationRounds = 2;

}  // namespace

Triphone triphone_at(const Segmentation& segmentation, size_t span, int states_per_phone) {
  const StateSpan& own = segmentation[span];
  const size_t first = span - own.state;
  const size_t next = first + states_per_phone;
  return {first > 0 ? as_neighbour(segmentation[first - 1].phone) : kSilencePhone, own.phone,
          next < segmentation.size() ? as_neighbour(segmentation[next].phone) : kSilencePhone, own.position};
}

std::vector<Occupation> occupations_of(const Segmentation& segmentation, const ContextTree& tree) {
  int frames = 0;
  for (const StateSpan& span : segmentation) frames += span.frames;
  std::vector<Occupation> occupations(frames);
  int frame = 0;
  for (size_t at = 0; at < segmentation.size(); ++at) {
    const int mixture =
        tree.mixture(triphone_at(segmentation, at, tree.states_per_phone), segmentation[at].state);
    for (const int end = frame + segmentation[at].frames; frame < end; ++frame)
      occupations[frame] = {frame, mixture};
  }
  return occupations;
}

OccupationSource speech_only(OccupationSource occupations, const ContextTree& tree) {
  return [occupations = std::move(occupations), first = tree.first_speech_mixture()](int utterance) {
    std::vector<Occupation> kept = occupations(utterance);
    std::erase_if(kept, [&](const Occupation& one) { return one.label < first; });
    return kept;
  };
}

AlignedSpeech align_speech(const Model& model, const Speech& speech,
                           const std::vector<Transcript>& transcripts) {
  AlignedSpeech aligned{std::vector<Segmentation>(transcripts.size()), model_features(model, speech)};
  const auto align = [&](const Mixtures& mixtures, const std::vector<Transcript>& chosen) {
    search_transcripts(model, mixtures, speech.backend, *aligned.features, chosen,
                       {.beam = kUnseenSpeechBeam},
                       [&](int utterance, const TrainingGraph& graph, const Traversal& traversal) {
                         aligned.segmentations[utterance] = segmentation_of(graph, traversal.occupations);
                       });
  };
  align(model.speaker_independent(), transcripts);
  if (!model.unadapted) return aligned;

  const auto occupations = [&](int utterance) {
    return occupations_of(aligned.segmentations[utterance], model.tree);
  };
  for (int round = 0; round < kAdaptationRounds; ++round) {
    aligned.transforms =
        adapt_to_speakers(model, speech, *aligned.features, occupations, std::move(aligned.transforms));
    aligned.features.reset();
    aligned.features = model_features(model, speech, aligned.transforms);
  }
  std::vector<Transcript> adapted = transcripts;
  for (size_t utterance = 0; utterance < adapted.size(); ++utterance) {
    if (aligned.transforms[speech.speaker_of[utterance]].empty()) adapted[utterance].clear();
  }
  align(model.mixtures, adapted);
  return aligned;
}

}  // namespace gaussmith
