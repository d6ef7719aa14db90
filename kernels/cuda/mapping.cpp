#include "kernels/cuda/mapping.h"

namespace gaussmith::cuda {
namespace {

void append_transposed(const Matrix& matrix, std::vector<float>& values) {
  for (int column = 0; column < matrix.columns(); ++column) {
    for (int64_t row = 0; row < matrix.rows(); ++row) values.push_back(matrix(row, column));
  }
}

}  // namespace

Mapper::Mapper(Gpu& gpu, const FeatureMap& map, int input_dimension) : gpu_(gpu), map_(map) {
  int dimension = input_dimension;
  for (const Filter& filter : map.filters) {
    std::vector<float> weights;
    append_transposed(filter.weights, weights);
    steps_.push_back({{dimension, filter.output_dimension(dimension), filter.context}, gpu.upload(weights)});
    dimension = filter.output_dimension(dimension);
  }
  if (!map.transforms.empty()) add_transforms(dimension);
  if (steps_.empty()) steps_.push_back({{dimension, dimension}});
}

void Mapper::add_transforms(int dimension) {
  std::vector<float> weights;
  std::vector<int> numbers;
  int count = 0;
  for (const Matrix& transform : map_.transforms) {
    numbers.push_back(transform.empty() ? -1 : count++);
    append_transposed(transform, weights);
  }
  for (const int transform : map_.transform_of) matrix_of_.push_back(numbers[transform]);
  steps_.push_back(
      {{.input_dimension = dimension, .output_dimension = dimension, .biased = true}, gpu_.upload(weights)});
}

Buffer<float> Mapper::apply(const Batch& batch, Buffer<float> frames) const {
  if (batch.frames() == 0) return {};
  const auto upload_by_utterance = [&](auto values, size_t each) {
    return gpu_.upload(
        values.empty() ? values : values.subspan(batch.first_utterance * each, batch.utterances() * each));
  };
  const Buffer<int> row_starts = gpu_.upload(batch.row_starts);
  const Buffer<float> offsets = upload_by_utterance(map_.offsets.values(), map_.offsets.columns());
  const Buffer<int> matrix_of = upload_by_utterance(std::span(matrix_of_), 1);

  for (const Step& step : steps_) {
    MapStep job = step.shape;
    const Buffer<float> output = gpu_.allocate<float>(int64_t{batch.frames()} * job.output_dimension);
    job.weights = step.weights;
    if (job.biased) job.matrix_of = matrix_of;
    if (&step == &steps_.front()) job.offsets = offsets;
    job.row_starts = row_starts;
    job.input = frames;
    job.output = output;
    launch_map_step(gpu_.queue(), job);
    frames = output;
  }
  return frames;
}

FeaturesHandle derive_features(Gpu& gpu, cpu::MemoryBudget& host, const DeviceFeatures& features,
                               const FeatureMap& map) {
  const Mapper mapper(gpu, map, features.dimension());
  auto contents = std::make_unique<DeviceFeatures::Contents>(gpu, host);
  gpu.for_each_batch(static_cast<int>(features.batches().size()), [&](int batch) {
    contents->add(mapper.apply(features.batches()[batch], features.frames(batch)));
  });
  return std::make_shared<DeviceFeatures>(features.layout(), map.output_dimension(features.dimension()),
                                          std::move(contents));
}

}  // namespace gaussmith::cuda
