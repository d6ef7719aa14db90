#include "kernels/cuda/device/arithmetic.cuh"
#include "kernels/cuda/device/mapping.h"

namespace gaussmith::cuda {
namespace {

/// A thread for each output value, so weights are read without gaps and inputs are broadcast.
__global__ void __launch_bounds__(kThreads) map_frames(const MapStep step) {
  const int utterance = blockIdx.x;
  const Interval rows = interval_at(step.row_starts, utterance);
  const int inputs = step.input_dimension;
  const int outputs = step.output_dimension;
  const int joined = (2 * step.context + 1) * inputs;
  const int matrix = step.weights.empty() ? -1 : step.matrix_of.empty() ? 0 : step.matrix_of[utterance];

  const auto input_at = [&](int frame, int d) {
    const float value = row_of(step.input, rows.first + max(0, min(frame, rows.count - 1)), inputs)[d];
    return step.offsets.empty() ? value : value - row_of(step.offsets, utterance, inputs)[d];
  };

  const int64_t values = int64_t{rows.count} * outputs;
  for (int64_t at = blockIdx.y * kThreads + thread_index(); at < values; at += gridDim.y * kThreads) {
    const int earliest = static_cast<int>(at / outputs) - step.context;
    const int output = static_cast<int>(at % outputs);
    float sum = 0;
    if (matrix < 0) {
      sum = input_at(earliest + output / inputs, output % inputs);
    } else {
      int64_t weight = int64_t{matrix} * (joined + (step.biased ? 1 : 0)) * outputs + output;
      for (int frame = earliest; frame <= earliest + 2 * step.context; ++frame) {
        for (int d = 0; d < inputs; ++d, weight += outputs) {
          sum = __fmaf_rn(step.weights[weight], input_at(frame, d), sum);
        }
      }
      if (step.biased) sum += step.weights[weight];
    }
    step.output[int64_t{rows.first} * outputs + at] = sum;
  }
}

/// A warp for each row.
__global__ void __launch_bounds__(kThreads)
    gather_rows(const Span<const float> frames, const int dimension, const Span<const int> rows,
                const Span<float> gathered) {
  const int64_t at = int64_t{blockIdx.x} * kWarps + warp_index();
  if (at >= rows.size) return;
  const Span<const float> row = row_of(frames, rows[at], dimension);
  for (int d = lane_index(); d < dimension; d += kLanes) gathered[at * dimension + d] = row[d];
}

}  // namespace

void launch_map_step(const Queue& queue, const MapStep& step) {
  if (step.output.empty()) return;
  const int64_t utterances = step.row_starts.size - 1;
  const dim3 grid = grid_for(queue, utterances, tiles_for(step.output.size / utterances, kThreads));
  launch(queue, "map frames", map_frames, grid, kThreads, step);
}

void launch_gather(const Queue& queue, Span<const float> frames, int dimension, Span<const int> rows,
                   Span<float> gathered) {
  launch(queue, "gather rows", gather_rows, static_cast<unsigned>(tiles_for(rows.size, kWarps)), kThreads,
         frames, dimension, rows, gathered);
}

}  // namespace gaussmith::cuda
