#include "frontend/cepstra.h"

#include <algorithm>

namespace gaussmith {

Matrix stream_cepstra(Recording& recording, const Utterance& utterance, int sample_rate,
                      const SpectralPlan& plan, const Backend& backend) {
  constexpr int64_t kPieceFrames = 512;
  const int64_t piece_stride = (kPieceFrames - 1) * plan.shift;
  const int64_t piece_samples = piece_stride + plan.length();

  Matrix cepstra(0, plan.cepstra());
  // Each piece starts with the last frame of the one before, which gives pre-emphasis its history.
  const auto keep = [&](const Matrix& piece, int64_t end) {
    for (int64_t row = cepstra.empty() ? 0 : 1; row < end; ++row) cepstra.append_row(piece.row(row));
  };
  thread_local std::vector<float> pending;
  pending.clear();
  recording.read(utterance, sample_rate, [&](std::span<const float> block) {
    pending.insert(pending.end(), block.begin(), block.end());
    while (std::ssize(pending) >= piece_samples) {
      keep(backend.cepstra(plan, std::span(pending).first(piece_samples)), kPieceFrames);
      pending.erase(pending.begin(), pending.begin() + piece_stride);
    }
  });
  const Matrix rest = backend.cepstra(plan, pending);
  keep(rest, rest.rows());
  return cepstra;
}

}  // namespace gaussmith
