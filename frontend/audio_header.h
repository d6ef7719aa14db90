#pragma once

#include "frontend/audio_bytes.h"

namespace gaussmith {

/// What libsndfile does not tell: it quietly takes a cut-off file for a short one.
struct HeaderFindings {
  bool cut_off = false;            ///< A WAV, AIFF or SPHERE file holds less than it declares.
  bool counts_mp3_frames = false;  ///< Without such a count, an MP3's length is only a guess.
  bool shortened = false;          ///< SPHERE with Shorten compression, which libsndfile lacks.
};

/// Also mends, in `bytes`, the length that a WAV's writer never came back to fill in.
HeaderFindings inspect_header(AudioBytes& bytes);

}  // namespace gaussmith
