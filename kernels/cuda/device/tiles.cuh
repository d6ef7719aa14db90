#pragma once

#include "kernels/cuda/device/arithmetic.cuh"

namespace gaussmith::cuda {

/// A block's distances between a tile of frames and a tile of components, through shared memory.
///
/// Lanes run over frames, whose rows have an odd length and so fall in different banks. Warps run over
/// components, whose parameters are broadcast. A thread with F frames and C components does 2 F C
/// multiply-adds for every F + C values that it reads.
template <int kFramesPerThread, int kComponentsPerThread>
class Tiles {
 public:
  static constexpr int kFrames = kLanes * kFramesPerThread;
  static constexpr int kComponents = kWarps * kComponentsPerThread;
  static constexpr int kDimensions = 40;  // Speech features fit in one go.
  static constexpr int kRowLength = kDimensions + 1;

  struct alignas(16) Memory {
    Shared<float2, kDimensions * kComponents> parameters;
    Shared<float, kFrames * kRowLength> frames;
  };

  __device__ Tiles(Memory& memory, const Gaussians& gaussians, Span<const int> rows, Span<const float> frames)
      : memory_(memory), gaussians_(gaussians), rows_(rows), frames_(frames) {}

  /// Calls visit(i, frame, component, distance) for each of the thread's pairs, with components
  /// ascending. Both are counted within the tile, and the frame is the thread's i-th.
  /// The whole block must call it.
  template <typename Visit>
  __device__ __forceinline__ void for_each_distance(Interval places, Interval components,
                                                    const Visit& visit) {
    const int first_component = warp_index() * kComponentsPerThread;
    const bool has_pairs = first_component < components.count && lane_index() < places.count;
    const bool fits = gaussians_.dimension <= kDimensions;
    float sums[kFramesPerThread][kComponentsPerThread] = {};
    for (int first = 0; first < gaussians_.dimension; first += kDimensions) {
      const Interval dimensions = Interval{0, gaussians_.dimension}.part(first, kDimensions);
      __syncthreads();
      if (!fits || places.first != staged_place_) stage_frames(places, dimensions);
      if (!fits || components.first != staged_component_) stage_parameters(components, dimensions);
      __syncthreads();
      if (has_pairs) add_squares(dimensions.count, sums);
    }
    staged_place_ = places.first;
    staged_component_ = components.first;

#pragma unroll
    for (int j = 0; j < kComponentsPerThread; ++j) {
#pragma unroll
      for (int i = 0; i < kFramesPerThread; ++i) {
        const int frame = i * kLanes + lane_index();
        if (frame < places.count && first_component + j < components.count) {
          visit(i, frame, first_component + j, sums[i][j]);
        }
      }
    }
  }

 private:
  __device__ __forceinline__ void stage_frames(Interval places, Interval dimensions) {
#pragma unroll 4
    for (int at = thread_index(); at < places.count * kRowLength; at += kThreads) {
      const int d =
          dimensions.first + min(at % kRowLength, dimensions.count - 1);  // Padding needs no branch.
      memory_.frames[at] = row_of(frames_, rows_[places.first + at / kRowLength], gaussians_.dimension)[d];
    }
  }

  __device__ __forceinline__ void stage_parameters(Interval components, Interval dimensions) {
#pragma unroll 4
    for (int at = thread_index(); at < dimensions.count * kComponents; at += kThreads) {
      const int k = at % kComponents;
      const int64_t d = dimensions.first + at / kComponents;
      if (k < components.count) {
        memory_.parameters[at] = gaussians_.by_dimension[d * gaussians_.components + components.first + k];
      }
    }
  }

  /// Past a ragged edge this reads what was never staged, into sums that are never visited.
  __device__ __forceinline__ void add_squares(int dimensions,
                                              float (&sums)[kFramesPerThread][kComponentsPerThread]) {
#pragma unroll 4
    for (int d = 0; d < dimensions; ++d) {
      float values[kFramesPerThread];
#pragma unroll
      for (int i = 0; i < kFramesPerThread; ++i) {
        values[i] = memory_.frames[(i * kLanes + lane_index()) * kRowLength + d];
      }
#pragma unroll
      for (int j = 0; j < kComponentsPerThread; ++j) {
        const float2 parameters =
            memory_.parameters[d * kComponents + warp_index() * kComponentsPerThread + j];
#pragma unroll
        for (int i = 0; i < kFramesPerThread; ++i) sums[i][j] = add_square(sums[i][j], values[i], parameters);
      }
    }
  }

  Memory& memory_;
  const Gaussians& gaussians_;
  Span<const int> rows_;
  Span<const float> frames_;
  int staged_place_ = -1;
  int staged_component_ = -1;
};

}  // namespace gaussmith::cuda
