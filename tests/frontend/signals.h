#pragma once

#include <sndfile.h>

#include <cmath>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include "base/corpus.h"
#include "base/random.h"

namespace gaussmith::test {

/// Whole numbers on the 16-bit scale: a rising tone in a little noise.
inline std::vector<float> chirp(int samples, int rate = 16000, uint64_t seed = 1) {
  Random random(seed);
  std::vector<float> signal(samples);
  for (int index = 0; index < samples; ++index) {
    const double time = static_cast<double>(index) / rate;
    const double tone = std::sin(2 * std::numbers::pi * (200 + 20 * time) * time);
    signal[index] = static_cast<float>(std::round(8000 * tone + 400 * (random.uniform() - 0.5)));
  }
  return signal;
}

inline constexpr int kPlainWav = SF_FORMAT_WAV | SF_FORMAT_PCM_16;

/// Returns an utterance of the whole file. `samples` are whole numbers, with channels interleaved.
inline Utterance write_sound(const std::string& path, std::span<const float> samples, int rate = 16000,
                             int format = kPlainWav, int channels = 1) {
  SF_INFO info{.samplerate = rate, .channels = channels, .format = format};
  SNDFILE* file = sf_open(path.c_str(), SFM_WRITE, &info);
  if (file == nullptr) throw Error("{}: {}", path, sf_strerror(nullptr));
  const int coding = format & SF_FORMAT_SUBMASK;
  if (coding == SF_FORMAT_FLOAT || coding == SF_FORMAT_MPEG_LAYER_III) {
    std::vector<float> scaled(samples.begin(), samples.end());
    for (float& sample : scaled) sample /= 32768;
    sf_write_float(file, scaled.data(), std::ssize(scaled));
  } else {
    const std::vector<short> whole(samples.begin(), samples.end());
    sf_write_short(file, whole.data(), std::ssize(whole));
  }
  sf_close(file);
  return {.id = path, .speaker = "speaker", .audio = path};
}

/// Infinite if the lengths differ or a value is NaN.
inline double largest_gap(std::span<const float> left, std::span<const float> right) {
  if (left.size() != right.size()) return INFINITY;
  double largest = 0;
  for (size_t index = 0; index < left.size(); ++index) {
    const double gap = std::abs(left[index] - right[index]);
    largest = std::isnan(gap) ? INFINITY : std::max(largest, gap);
  }
  return largest;
}

}  // namespace gaussmith::test
