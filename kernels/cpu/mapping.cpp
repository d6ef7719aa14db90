#include "kernels/cpu/mapping.h"

#include <algorithm>

#include "base/parallel.h"

namespace gaussmith::cpu {
namespace {

/// So many frames go through all steps together, which keeps them in the cache.
constexpr int kStretchFrames = 512;

/// Of weights for `inputs` values. The row after theirs is the bias: a further column, or else zeros.
PaddedMatrix transposed(const Matrix& weights, int inputs) {
  PaddedMatrix result(inputs + 1, static_cast<int>(weights.rows()));
  for (int64_t row = 0; row < weights.rows(); ++row) {
    for (int column = 0; column < weights.columns(); ++column) result.row(column)[row] = weights(row, column);
  }
  return result;
}

/// Rows lie end to end, so a frame joined with its neighbours is just a longer row that overlaps
/// the next: there is one every `stride` values, `inputs` long.
Buffer<float> multiplied(const Buffer<float>& rows, int stride, int inputs, int count,
                         const PaddedMatrix& weights) {
  Buffer<float> results(int64_t{count} * weights.columns() + kWidestVector);
  add_product({.left = {rows.data(), stride, 1},
               .right = weights.row(0),
               .right_stride = weights.stride(),
               .sums = results.data(),
               .sum_stride = weights.columns(),
               .rows = count,
               .inner = inputs,
               .columns = weights.columns(),
               .start = weights.row(inputs)});
  results.resize(results.size() - kWidestVector);
  return results;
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

Mapping::Step::Step(const Filter& filter, int dimension)
    : context(filter.context),
      input_dimension(dimension),
      output_dimension(filter.output_dimension(dimension)) {
  if (filter.weights.empty()) return;
  if (Diagonals diagonals(filter.weights); diagonals.sparse()) {
    sparse = std::move(diagonals);
  } else {
    dense = transposed(filter.weights, filter.weights.columns());
  }
}

Buffer<float> Mapping::Step::apply(const Buffer<float>& rows, int count) const {
  if (sparse) return sparse->apply(rows, input_dimension, count);
  const int joined = (2 * context + 1) * input_dimension;
  if (dense) return multiplied(rows, input_dimension, joined, count, *dense);
  Buffer<float> spliced(int64_t{count} * joined);
  for (int64_t t = 0; t < count; ++t) std::copy_n(&rows[t * input_dimension], joined, &spliced[t * joined]);
  return spliced;
}

Mapping::Mapping(const FeatureMap& map, int input_dimension)
    : map_(map), input_dimension_(input_dimension), output_dimension_(input_dimension) {
  for (const Filter& filter : map.filters) {
    output_dimension_ = steps_.emplace_back(filter, output_dimension_).output_dimension;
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

  for (const Step& step : steps_) {
    begin += step.context;
    end -= step.context;
    rows = step.apply(rows, end - begin);
    repeat_edges(rows.data(), step.output_dimension, begin, end, stretch.frames);
  }

  if (!map_.transforms.empty()) {
    const Matrix& transform = map_.transforms[map_.transform_of[stretch.utterance]];
    const int width = output_dimension_;
    if (!transform.empty()) rows = multiplied(rows, width, width, end - begin, transposed(transform, width));
  }
  std::copy(rows.begin(), rows.end(), mapped);
}

}  // namespace gaussmith::cpu
