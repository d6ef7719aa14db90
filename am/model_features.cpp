#include "am/model_features.h"

#include "kernels/deltas.h"

namespace gaussmith {

FeaturesHandle model_features(const Model& model, const Speech& speech, const SpeakerTransforms& transforms) {
  const FeatureMap map{speech.means,
                       model.projection ? std::vector{*model.projection} : delta_filters(model.front_end),
                       transforms, speech.speaker_of};
  return speech.backend.derive(*speech.cepstra, map);
}

}  // namespace gaussmith
