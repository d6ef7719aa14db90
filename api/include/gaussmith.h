#pragma once

// Gaussmith as a library, for C++17 or later: find_package(Gaussmith), then link Gaussmith::gaussmith.
// Failures are thrown as std::runtime_error, with a message that names the file and the cause.
// Nothing is printed. Several threads may call any of this at once.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gaussmith {
inline namespace v1 {

struct Compute {
  std::string backend = "auto";  ///< "auto", "control", "cpu" or "cuda".
  int threads = 0;               ///< 0 is one for each core.
};

struct Table {
  std::size_t columns = 0;
  std::vector<float> values;  ///< Row after row.

  std::size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }
};

struct Clip {
  std::string audio;       ///< The path of a sound file.
  std::string transcript;  ///< UTF-8, in any letter case and with any punctuation.
  std::string speaker;     ///< Clips of one speaker are normalised and adapted to together.
};

struct AlignedPhone {
  std::string label;
  double start = 0;  ///< In seconds.
  double end = 0;
};

struct AlignedWord {
  std::string label;  ///< As in the transcript.
  double start = 0;
  double end = 0;
  float confidence = 0;  ///< From 0 to 1. It ranks, and is no probability.
  std::vector<AlignedPhone> phones;
};

struct AlignedClip {
  std::vector<AlignedWord> words;  ///< Without pauses. Empty if the clip could not be aligned.
  float confidence = 0;
  std::vector<std::string> problems;  ///< Why it could not be aligned, or should not be trusted.
};

/// A model made by `gaussmith train`. Copies are cheap.
class AcousticModel {
 public:
  /// `path` is model.safetensors or its folder.
  explicit AcousticModel(const std::string& path, const Compute& compute = {});

  /// From one row of score() to the next.
  double frame_seconds() const;
  /// The log-likelihood of each frame of a sound file (a row) in each tied state (a column), without
  /// adapting to the speaker.
  Table score(const std::string& audio) const;
  /// A result for each clip, in their order. A bad clip does not fail the others.
  std::vector<AlignedClip> align(const std::vector<Clip>& clips) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

struct MixtureOptions {
  int components = 1;
  std::optional<int> iterations;  ///< Of EM. By default it runs until the likelihood settles.
  std::uint64_t seed = 0;
};

/// Gaussians with diagonal covariance, a row each.
struct GaussianMixture {
  std::vector<float> weights;
  Table means;
  Table variances;
  double log_likelihood = 0;  ///< The mean over the rows that were fitted.
};

/// K-means, then EM, as `gaussmith fit` does.
GaussianMixture fit_gaussians(const Table& rows, const MixtureOptions& options, const Compute& compute = {});

}  // namespace v1
}  // namespace gaussmith
