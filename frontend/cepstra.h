#pragma once

#include "frontend/audio.h"
#include "kernels/backend.h"
#include "kernels/spectra.h"

namespace gaussmith {

/// What the backend makes of the utterance's samples, of which only a few seconds are held at a time.
Matrix stream_cepstra(Recording& recording, const Utterance& utterance, int sample_rate,
                      const SpectralPlan& plan, const Backend& backend);

}  // namespace gaussmith
