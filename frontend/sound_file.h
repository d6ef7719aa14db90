#pragma once

#include <sndfile.h>

#include <memory>
#include <span>
#include <string>

#include "frontend/audio_header.h"

namespace gaussmith {

/// libsndfile, with a length that can be relied on. Errors start with name().
class SoundFile {
 public:
  SoundFile(const std::string& audio, bool is_command, double known_seconds);
  SoundFile(const SoundFile&) = delete;
  SoundFile& operator=(const SoundFile&) = delete;

  const std::string& name() const { return name_; }
  int sample_rate() const { return info_.samplerate; }
  int channels() const { return info_.channels; }
  /// Those that are really there. A frame is one sample of every channel.
  int64_t frames() const { return frames_; }
  Ending ending() const { return ending_; }

  void seek(int64_t frame);
  /// Fills `samples` with whole frames, where full scale is 1.
  void read(std::span<float> samples);

  /// libsndfile's place in the bytes.
  struct Cursor {
    AudioBytes bytes;
    int64_t offset = 0;
    bool overstates_size = false;  ///< For an MP3 that does not count its frames.
  };

 private:
  int type() const { return info_.format & SF_FORMAT_TYPEMASK; }
  void open();
  void measure();
  int64_t skip(int64_t frames);

  std::string name_;
  Cursor cursor_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound_{nullptr, sf_close};
  int64_t position_ = 0;
  int64_t frames_ = 0;
  Ending ending_ = Ending::kWhole;
  bool lost_sync_ = false;  ///< Whether the decoder has met an error in skip().
};

}  // namespace gaussmith
