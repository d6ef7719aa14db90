#include "frontend/sound_file.h"

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "base/error.h"
#include "frontend/audio_header.h"

namespace gaussmith {
namespace {

SoundFile::Cursor& cursor_at(void* pointer) { return *static_cast<SoundFile::Cursor*>(pointer); }

SNDFILE* open_at(SoundFile::Cursor& cursor, SF_INFO& info) {
  SF_VIRTUAL_IO io{
      .get_filelen = [](void* self) -> sf_count_t { return cursor_at(self).bytes.size(); },
      .seek = [](sf_count_t offset, int whence, void* self) -> sf_count_t {
        auto& [bytes, place] = cursor_at(self);
        const int64_t origin = whence == SEEK_END ? bytes.size() : place;
        const int64_t base = whence == SEEK_SET ? 0 : origin;
        if (offset < -base || offset > SF_COUNT_MAX - base) return -1;
        return place = base + offset;
      },
      .read = [](void* into, sf_count_t count, void* self) -> sf_count_t {
        auto& [bytes, place] = cursor_at(self);
        const int64_t got = bytes.read(place, {static_cast<char*>(into), static_cast<size_t>(count)});
        place += got;
        return got;
      },
      .tell = [](void* self) -> sf_count_t { return cursor_at(self).offset; }};
  cursor.offset = 0;
  info = {};
  return sf_open_virtual(&io, SFM_READ, &info, &cursor);
}

}  // namespace

SoundFile::SoundFile(const std::string& audio, bool is_command)
    : name_(audio), cursor_{AudioBytes(audio, is_command)} {
  const HeaderFindings header = inspect_header(cursor_.bytes);
  if (header.shortened) throw Error("{}: SPHERE compressed with Shorten; unpack it with sph2pipe", name_);
  open();
  frames_ = info_.frames;
  cut_off_ = header.cut_off;

  // Only decoding shows how much of a compressed stream is there.
  const int type = info_.format & SF_FORMAT_TYPEMASK;
  const bool compressed = type == SF_FORMAT_FLAC || type == SF_FORMAT_OGG || type == SF_FORMAT_MPEG;
  if (!compressed || reaches_last_frame()) return;
  open();
  frames_ = skip(SF_COUNT_MAX);
  const bool declared = info_.frames != SF_COUNT_MAX && (type != SF_FORMAT_MPEG || header.counts_mp3_frames);
  cut_off_ = declared && frames_ < info_.frames;
  open();
}

void SoundFile::open() {
  // libsndfile keeps the cause of a failure in a global, so a failure is repeated alone to learn it.
  static std::shared_mutex opening;
  position_ = 0;
  sound_.reset();
  {
    const std::shared_lock together(opening);
    sound_.reset(open_at(cursor_, info_));
  }
  if (sound_) return;
  const std::unique_lock alone(opening);
  sound_.reset(open_at(cursor_, info_));
  if (sound_) return;
  std::string cause = sf_strerror(nullptr);
  if (cause.ends_with('.')) cause.pop_back();
  throw Error("{}: cannot be read as audio: {}", name_, cause);
}

bool SoundFile::reaches_last_frame() {
  if (frames_ <= 0 || frames_ == SF_COUNT_MAX) return false;
  position_ = frames_ - 1;
  return sf_seek(sound_.get(), position_, SEEK_SET) == position_ && skip(1) == 1;
}

int64_t SoundFile::skip(int64_t frames) {
  const int64_t block = std::min<int64_t>(frames, 1024);
  std::vector<float> unused(block * channels());
  int64_t done = 0;
  while (done < frames) {
    const int64_t got = sf_readf_float(sound_.get(), unused.data(), std::min(block, frames - done));
    if (got <= 0) break;
    done += got;
  }
  position_ += done;
  return done;
}

void SoundFile::seek(int64_t frame) {
  if (frame == position_) return;
  if (frame > 0 && info_.seekable != 0 && sf_seek(sound_.get(), frame, SEEK_SET) == frame) {
    position_ = frame;
    return;
  }
  // Some codecs only go forwards, and a failed seek leaves others in an unknown state.
  if (frame < position_ || info_.seekable != 0) open();
  skip(frame - position_);
}

void SoundFile::read(std::span<float> samples) {
  const int64_t wanted = std::ssize(samples) / channels();
  const int64_t got = sf_readf_float(sound_.get(), samples.data(), wanted);
  position_ += got;
  if (got == wanted && sf_error(sound_.get()) == SF_ERR_NO_ERROR) return;
  throw Error("{}: the audio is damaged near {:.1f} s of its {:.1f} s", name_,
              static_cast<double>(position_) / sample_rate(), static_cast<double>(frames_) / sample_rate());
}

}  // namespace gaussmith
