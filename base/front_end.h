#pragma once

#include <cmath>

namespace gaussmith {

/// Whose MFCC to compute. The style also fixes the deltas and the order of the coefficients.
enum class FrontEndStyle { kKaldi, kSphinx, kHtk };

/// What each cepstral mean is taken over.
enum class Normalisation { kNone, kUtterance, kSpeaker };

struct FrontEnd {
  FrontEndStyle style = FrontEndStyle::kKaldi;
  int sample_rate = 0;  ///< In a recipe, 0 follows the corpus.
  double frame_shift_ms = 10;
  double frame_length_ms = 25;
  int cepstra = 13;  ///< c0 included.
  int mel_bins = 23;
  double low_hz = 20;
  double high_hz = 0;  ///< 0 is half the sample rate.
  double preemphasis = 0.97;
  int lifter = 22;
  Normalisation normalisation = Normalisation::kSpeaker;

  /// In samples. Kaldi and HTK round down, Sphinx to the nearest.
  int frame_shift() const { return samples_in(frame_shift_ms); }
  int frame_length() const { return samples_in(frame_length_ms); }

  bool operator==(const FrontEnd&) const = default;

 private:
  int samples_in(double milliseconds) const {
    const double rounding = style == FrontEndStyle::kSphinx ? 0.5 : 1e-6;
    return static_cast<int>(std::floor(sample_rate * milliseconds / 1000 + rounding));
  }
};

}  // namespace gaussmith
