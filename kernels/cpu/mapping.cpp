#include "kernels/cpu/mapping.h"

#include <algorithm>

#include "base/parallel.h"

namespace gaussmith::cpu {
namespace {

/// So many frames go through all steps together, which keeps them in the cache.
constexpr int kStretchFrames = 512;

PaddedMatrix transposed(const Matrix& matrix) {
  PaddedMatrix result(matrix.columns(), static_cast<int>(matrix.rows()));
  for (int64_t row = 0; row < matrix.rows(); ++row) {
    for (int column = 0; column < matrix.columns(); ++column) result.row(column)[row] = matrix(row, column);
  }
  return result;
}

/// Rows lie end to end, so a frame joined with its neighbours is just a longer row that overlaps
/// the next: `left` has a row every `stride` values, `inner` long. `bias` may be null.
void multiply_rows(const float* left, int stride, int inner, int rows, const PaddedMatrix& weights,
                   const float* bias, float* results) {
  const int64_t columns = weights.columns();
  PaddedMatrix sums(rows, weights.columns());
  for (int row = 0; bias != nullptr && row < rows; ++row) std::copy_n(bias, columns, sums.row(row));
  add_product({left, stride, 1}, rows, inner, weights, sums);
  for (int row = 0; row < rows; ++row) std::copy_n(sums.row(row), columns, results + row * columns);
}

/// `rows` holds the frames from `begin` up to `end` of an utterance with `frames` frames.
void repeat_edges(float* rows, int64_t dimension, int begin, int end, int frames) {
  for (int t = begin; t < end; ++t) {
    const int nearest = std::clamp(t, 0, frames - 1);
    if (nearest != t)
      std::copy_n(rows + (nearest - begin) * dimension, dimension, rows + (t - begin) * dimension);
  }
}

}  // namespace

Mapping::Mapping(const FeatureMap& map, int input_dimension)
    : map_(map), input_dimension_(input_dimension), output_dimension_(input_dimension) {
  for (const Filter& filter : map.filters) {
    Step& step = steps_.emplace_back(Step{filter.context, output_dimension_});
    if (!filter.weights.empty()) step.weights = transposed(filter.weights);
    output_dimension_ = filter.output_dimension(output_dimension_);
    context_ += filter.context;
  }
}

void Mapping::apply(const HeldFeatures& features, int shard, float* mapped) const {
  const FrameLayout& layout = features.layout();
  std::vector<Stretch> stretches;
  for (int utterance = layout.first_utterance(shard); utterance < layout.first_utterance(shard + 1);
       ++utterance) {
    const int frames = layout.frames_of(utterance);
    for (int begin = 0; begin < frames; begin += kStretchFrames) {
      stretches.push_back({utterance, frames, begin, std::min(begin + kStretchFrames, frames)});
    }
  }
  const Pinned rows = features.shard(shard);
  parallel_for(std::ssize(stretches), [&](int64_t at) {
    const Stretch& stretch = stretches[at];
    const int64_t first_row = layout.first_row(stretch.utterance);
    apply(rows.get() + first_row * input_dimension_, stretch,
          mapped + (first_row + stretch.begin) * output_dimension_);
  });
}

void Mapping::apply(const float* utterance_rows, Stretch stretch, float* mapped) const {
  int begin = stretch.begin - context_;
  int end = stretch.end + context_;
  Buffer<float> rows(int64_t{end - begin} * input_dimension_);
  const std::vector<float> no_offsets(input_dimension_);
  const float* offsets = map_.offsets.empty() ? no_offsets.data() : &map_.offsets(stretch.utterance, 0);
  for (int t = begin; t < end; ++t) {
    const float* row = utterance_rows + int64_t{std::clamp(t, 0, stretch.frames - 1)} * input_dimension_;
    std::transform(row, row + input_dimension_, offsets, &rows[int64_t{t - begin} * input_dimension_],
                   std::minus());
  }

  for (const auto& [context, dimension, weights] : steps_) {
    begin += context;
    end -= context;
    const int joined = (2 * context + 1) * dimension;
    const int64_t width = weights ? weights->columns() : joined;
    Buffer<float> filtered((end - begin) * width);
    if (weights) {
      multiply_rows(rows.data(), dimension, joined, end - begin, *weights, nullptr, filtered.data());
    } else {
      for (int64_t t = 0; t < end - begin; ++t)
        std::copy_n(&rows[t * dimension], joined, &filtered[t * width]);
    }
    repeat_edges(filtered.data(), width, begin, end, stretch.frames);
    rows = std::move(filtered);
  }

  if (map_.transforms.empty() || map_.transforms[map_.transform_of[stretch.utterance]].empty()) {
    std::ranges::copy(rows, mapped);
    return;
  }
  const PaddedMatrix transform = transposed(map_.transforms[map_.transform_of[stretch.utterance]]);
  multiply_rows(rows.data(), output_dimension_, output_dimension_, end - begin, transform,
                transform.row(output_dimension_), mapped);
}

}  // namespace gaussmith::cpu
