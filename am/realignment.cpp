#include "am/realignment.h"

#include "am/transcript_search.h"
#include "am/usage.h"
#include "base/profile.h"

namespace gaussmith {

Realignment realign(Model& model, const Frames& frames, const std::vector<Transcript>& transcripts,
                    const SearchOptions& options, bool learns_lexicon) {
  const Timed timed("count usage");
  const bool viterbi = options.method == SearchMethod::kViterbi;
  Realignment result;
  viterbi ? result.segmentations.resize(transcripts.size()) : result.occupations.resize(transcripts.size());
  Usage usage(model);
  result.failed =
      search_transcripts(model, model.mixtures, frames.backend, frames.features, transcripts, options,
                         [&](int utterance, const TrainingGraph& graph, Traversal traversal) {
                           usage.add(transcripts[utterance], graph, traversal);
                           if (viterbi) {
                             result.segmentations[utterance] = segmentation_of(graph, traversal.occupations);
                             return;
                           }
                           for (Occupation& one : traversal.occupations)
                             one.label = graph.search.nodes[one.label].mixture;
                           result.occupations[utterance] = std::move(traversal.occupations);
                           result.occupations[utterance].shrink_to_fit();
                         });

  for (int& utterance : result.failed) utterance += frames.first_utterance;
  result.failed = frames.cluster.join(std::move(result.failed));
  usage.sum_over(frames.cluster);
  usage.update_transitions(model);
  if (learns_lexicon) usage.update_lexicon(model);
  return result;
}

}  // namespace gaussmith
