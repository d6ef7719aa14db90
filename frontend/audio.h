#pragma once

#include <vector>

#include "base/corpus.h"

namespace gaussmith {

struct AudioInfo {
  int sample_rate = 0;
  double seconds = 0;            ///< Of the utterance.
  double recording_seconds = 0;  ///< Of the whole file.
};

// Both throw an Error that names the file and the cause. Any thread may call them.

/// Reads no more than the header, where the header can be trusted.
AudioInfo probe_audio(const Utterance& utterance);

/// One channel at `sample_rate`, on the scale of 16-bit samples.
std::vector<float> read_audio(const Utterance& utterance, int sample_rate);

}  // namespace gaussmith
