#include "am/projection.h"

#include <numeric>

#include "am/forced_alignment.h"
#include "am/linear_transforms.h"
#include "base/error.h"
#include "base/profile.h"

namespace gaussmith {

Filter discriminant_projection(const Model& model, const Speech& speech, const OccupationSource& occupations,
                               int splice, int dimension) {
  const Timed timed("solve LDA");
  const AlignmentHandle spoken =
      speech.backend.hold(speech.layout(), model.mixtures.size(), speech_only(occupations, model.tree));
  const DiscriminantStatistics statistics = total(
      speech.backend.discriminate(*speech.cepstra, {speech.means, {{splice}}}, *spoken), speech.cluster);
  const double frames = std::accumulate(statistics.counts.begin(), statistics.counts.end(), 0.0);
  if (frames < 5 * statistics.scatter.columns()) {
    throw Error("{:.0f} frames of known words are too few for LDA; use --recipe mono", frames);
  }
  return {splice, estimate_lda(statistics, std::min(dimension, statistics.scatter.columns()))};
}

void decorrelate(Model& model, const Frames& frames, const OccupationSource& occupations) {
  const Timed timed("solve MLLT");
  const AlignmentHandle spoken = hold(frames, model.mixtures.size(), speech_only(occupations, model.tree));
  const std::vector<int> one_group(frames.features.layout().utterances(), 0);
  const AdaptationStatistics adaptation =
      total(frames.backend.adapt(model.mixtures, frames.features, *spoken, one_group, 1)[0], frames.cluster);
  if (const auto turn =
          estimate_mllt(model.mixtures, accumulate(model.mixtures, frames, *spoken), adaptation)) {
    model.projection->weights = product(*turn, model.projection->weights);
    model.mixtures.means = transformed(model.mixtures.means, *turn);
  }
}

}  // namespace gaussmith
