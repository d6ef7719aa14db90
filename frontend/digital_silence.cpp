#include "frontend/digital_silence.h"

#include <algorithm>

namespace gaussmith {
namespace {

/// In every style, a c0 under this is far softer than the last bit of 16-bit audio.
constexpr float kSoftestSound = 0.01F;
constexpr size_t kFramesForEachQuietOne = 10;

}  // namespace

std::optional<std::vector<bool>> fill_digital_silence(Matrix& cepstra, const FrontEnd& front_end) {
  const auto frames = static_cast<int>(cepstra.rows());
  const auto energy = [&](int frame) { return cepstra(frame, front_end.c0_column()); };
  const int overlap = front_end.frame_length() / front_end.frame_shift() + 1;
  std::vector<bool> touched(frames);  // Its window may hold zeros.
  std::vector<int> sounding;
  for (int frame = 0; frame < frames; ++frame) {
    if (energy(frame) >= kSoftestSound) {
      sounding.push_back(frame);
      continue;
    }
    std::fill(touched.begin() + std::max(0, frame - overlap),
              touched.begin() + std::min(frames, frame + overlap + 1), true);
  }
  if (sounding.empty()) return std::nullopt;
  if (std::ssize(sounding) == frames) return touched;

  std::vector<int> quiet = sounding;
  std::erase_if(quiet, [&](int frame) { return touched[frame]; });
  if (quiet.empty()) quiet = sounding;
  std::ranges::stable_sort(quiet, {}, energy);
  quiet.resize(1 + quiet.size() / kFramesForEachQuietOne);
  const float softest = energy(quiet.front());
  std::ranges::sort(quiet);  // In order of time, so that their deltas stay natural.

  size_t next = 0;
  for (int frame = 0; frame < frames; ++frame) {
    touched[frame] = touched[frame] && energy(frame) < softest;
    if (touched[frame])
      std::ranges::copy(cepstra.row(quiet[next++ % quiet.size()]), cepstra.row(frame).begin());
  }
  return touched;
}

}  // namespace gaussmith
