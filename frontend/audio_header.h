#pragma once

#include "frontend/audio_bytes.h"

namespace gaussmith {

/// What libsndfile does not tell: it quietly takes a cut-off file for a short one.
struct HeaderFindings {
  bool cut_off = false;            ///< An uncompressed file holds less than it declares.
  bool counts_mp3_frames = false;  ///< Without such a count, an MP3's length is only a guess.
  bool shortened = false;          ///< SPHERE with Shorten compression, which libsndfile lacks.
};

/// Also mends, in `bytes`, the length that a WAV's writer never came back to fill in.
HeaderFindings inspect_header(AudioBytes& bytes);

// Streams that declare no length can show a cut only in the header of their last page or frame.

enum class Ending {
  kWhole,
  kShortOfHeader,  ///< The header declares more samples.
  kBrokenOff,      ///< Within a page or a frame.
  kUnmarked,       ///< After a whole Ogg page that is not marked as the last, as some recorders leave it.
};

Ending ending_of_ogg(AudioBytes& bytes);
Ending ending_of_mp3(AudioBytes& bytes);

}  // namespace gaussmith
