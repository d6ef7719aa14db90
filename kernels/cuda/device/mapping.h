#pragma once

#include "kernels/cuda/device/launch.h"

namespace gaussmith::cuda {

/// One step of a FeatureMap over a batch: subtract offsets, join neighbouring frames, multiply.
struct MapStep {
  int input_dimension = 0;
  int output_dimension = 0;
  int context = 0;
  bool biased = false;         ///< Whether each matrix ends with a row that is added.
  Span<const float> weights;   ///< Matrices of [joined dimension, output dimension]. Empty: only join.
  Span<const int> matrix_of;   ///< By utterance; -1 to only join. Empty where there is one matrix.
  Span<const float> offsets;   ///< [utterances, input dimension], or empty.
  Span<const int> row_starts;  ///< By utterance, and the end of the last.
  Span<const float> input;
  Span<float> output;
};

void launch_map_step(const Queue& queue, const MapStep& step);

void launch_gather(const Queue& queue, Span<const float> frames, int dimension, Span<const int> rows,
                   Span<float> gathered);

}  // namespace gaussmith::cuda
