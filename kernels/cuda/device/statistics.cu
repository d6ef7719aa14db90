#include "kernels/cuda/device/statistics.h"
#include "kernels/cuda/device/tiles.cuh"

namespace gaussmith::cuda {
namespace {

/// Finds each occupation's best score and the factor that turns exp(score - best) into a weighted
/// posterior. Lanes run over frames, and each warp sums every eighth component.
__global__ void __launch_bounds__(kThreads)
    normalise(const Summing job, const Span<const float> scores, const Span<float2> scales) {
  __shared__ Shared<float2, kThreads> shares;

  const Work& work = job.work;
  const Piece piece = work.pieces[blockIdx.x];
  const int components = interval_at(job.gaussians.starts, piece.label).count;
  for (int offset = blockIdx.y * kLanes; offset < piece.count; offset += gridDim.y * kLanes) {
    const bool has_frame = offset + lane_index() < piece.count;
    const int place = piece.begin + offset + lane_index();
    LogSum total;
    if (has_frame) {
#pragma unroll 4
      for (int k = warp_index(); k < components; k += kWarps) total.add(scores[work.score_index(k, place)]);
    }
    shares[thread_index()] = make_float2(total.peak, total.sum);
    __syncthreads();
    if (warp_index() == 0) {
      double log_likelihood = 0;
      if (has_frame) {
        for (int warp = 1; warp < kWarps; ++warp) {
          const float2 share = shares[warp * kLanes + lane_index()];
          total.merge(share.x, share.y);
        }
        const float weight = work.weight(place);
        scales[place - work.first_place] = make_float2(total.peak, weight / total.sum);
        log_likelihood = double{weight} * total.value();
      }
      for (int distance = kLanes / 2; distance > 0; distance /= 2) {
        log_likelihood += __shfl_xor_sync(kWholeWarp, log_likelihood, distance);
      }
      if (lane_index() == 0) add_snapped(job.totals.log_likelihood[0], log_likelihood, kCoarseStep);
    }
    __syncthreads();
  }
}

__global__ void __launch_bounds__(kThreads)
    find_nearest(const Summing job, const Span<const float> scores, const Span<int> nearest) {
  const Piece piece = job.work.pieces[blockIdx.x];
  const int components = interval_at(job.gaussians.starts, piece.label).count;
  for (int offset = blockIdx.y * kThreads + thread_index(); offset < piece.count;
       offset += gridDim.y * kThreads) {
    const int place = piece.begin + offset;
    float best = -FLT_MAX;
    int winner = 0;
#pragma unroll 8
    for (int k = 0; k < components; ++k) {
      const float score = scores[job.work.score_index(k, place)];
      if (score > best) {
        best = score;
        winner = k;
      }
    }
    nearest[place - job.work.first_place] = winner;
  }
}

struct PosteriorShares {
  Span<const float> scores;
  Span<const float2> scales;

  __device__ float operator()(const Work& work, int component, int place) const {
    const float2 scale = scales[place - work.first_place];
    const float below_best = scores[work.score_index(component, place)] - scale.x;
    return below_best > kLogLeastPosterior ? __expf(below_best) * scale.y : 0.0F;
  }
};

struct NearestShares {
  Span<const int> nearest;

  __device__ float operator()(const Work& work, int component, int place) const {
    return nearest[place - work.first_place] == component ? work.weight(place) : 0.0F;
  }
};

constexpr int kSummedPerWarp = 4;
constexpr int kSummedComponents = kSummedPerWarp * kWarps;
constexpr int kSummedWords = 2;
constexpr int kSummedFrames = kSummedWords * kLanes;

__device__ __forceinline__ void stage_summed(Shared<float, kSummedFrames * RunningSums::kDimensions>& values,
                                             const Summing& job, Interval places, int first_dimension) {
  const int dimension = job.gaussians.dimension;
#pragma unroll 4
  for (int frame = warp_index(); frame < places.count; frame += kWarps) {
    const Span<const float> row = row_of(job.frames, job.work.rows[places.first + frame], dimension);
#pragma unroll
    for (int i = 0; i < RunningSums::kPerLane; ++i) {
      const int d = i * kLanes + lane_index();
      values[frame * RunningSums::kDimensions + d] =
          first_dimension + d < dimension ? row[first_dimension + d] : 0.0F;
    }
  }
}

/// A block owns 32 components and 64 dimensions, and keeps their sums in registers while the piece's
/// frames pass through shared memory. A ballot finds the few frames with a share in a component, so
/// the rest cost no arithmetic.
template <typename Shares>
__global__ void __launch_bounds__(kThreads, 2) add_statistics(const Summing job, const Shares share_of) {
  __shared__ Shared<float, kSummedFrames * RunningSums::kDimensions> values;
  __shared__ Shared<float, kSummedComponents * kSummedFrames> shares;

  const Piece piece = job.work.pieces[blockIdx.x];
  const Interval set = interval_at(job.gaussians.starts, piece.label);
  const int first_dimension = blockIdx.z * RunningSums::kDimensions;
  for (int k = blockIdx.y * kSummedComponents; k < set.count; k += gridDim.y * kSummedComponents) {
    RunningSums sums[kSummedPerWarp];
#pragma unroll
    for (int j = 0; j < kSummedPerWarp; ++j) {
      const int own = k + j * kWarps + warp_index();
      if (own < set.count) sums[j].start(job.gaussians, set.first + own, first_dimension);
    }

    for (int offset = 0; offset < piece.count; offset += kSummedFrames) {
      const Interval places = Interval{piece.begin, piece.count}.part(offset, kSummedFrames);
      stage_summed(values, job, places, first_dimension);
      unsigned masks[kSummedPerWarp][kSummedWords] = {};
#pragma unroll
      for (int j = 0; j < kSummedPerWarp; ++j) {
        const int own = j * kWarps + warp_index();
#pragma unroll
        for (int word = 0; word < kSummedWords; ++word) {
          if (k + own >= set.count || word * kLanes >= places.count) continue;
          const int frame = word * kLanes + lane_index();
          const float share = frame < places.count ? share_of(job.work, k + own, places.first + frame) : 0.0F;
          shares[own * kSummedFrames + frame] = share;
          masks[j][word] = __ballot_sync(kWholeWarp, share != 0);
        }
      }
      __syncthreads();
#pragma unroll
      for (int j = 0; j < kSummedPerWarp; ++j) {
#pragma unroll
        for (int word = 0; word < kSummedWords; ++word) {
          for (unsigned mask = masks[j][word]; mask != 0; mask &= mask - 1) {
            const int frame = word * kLanes + lowest_bit(mask);
            sums[j].add(shares[(j * kWarps + warp_index()) * kSummedFrames + frame],
                        [&](int d) { return values[frame * RunningSums::kDimensions + d]; });
          }
        }
      }
      __syncthreads();
    }

#pragma unroll
    for (int j = 0; j < kSummedPerWarp; ++j) {
      sums[j].flush(job.totals, job.gaussians.dimension, set.first + k + j * kWarps + warp_index(),
                    first_dimension);
    }
  }
}

/// A distance above a centroid's number. Distances are not negative, so the least key is that of the
/// first of the nearest centroids.
using NearestKey = unsigned long long;
using NearestKeys = Shared<NearestKey, Piece::kLongest>;

/// The frames were read a moment ago, so they now come from cache.
__device__ __forceinline__ void add_to_nearest(const Summing& job, Piece piece, Interval set,
                                               NearestKeys& nearest) {
  const int dimension = job.gaussians.dimension;
  for (int k = warp_index(); k < set.count; k += kWarps) {
    for (int first = 0; first < dimension; first += RunningSums::kDimensions) {
      RunningSums sums;
      sums.start(job.gaussians, set.first + k, first);
      for (int offset = 0; offset < piece.count; offset += kLanes) {
        const int frame = offset + lane_index();
        const bool belongs =
            frame < piece.count && static_cast<unsigned>(nearest[frame]) == static_cast<unsigned>(k);
        for (unsigned mask = __ballot_sync(kWholeWarp, belongs); mask != 0; mask &= mask - 1) {
          const int place = piece.begin + offset + lowest_bit(mask);
          const Span<const float> row = row_of(job.frames, job.work.rows[place], dimension);
          sums.add(job.work.weight(place),
                   [&](int d) { return first + d < dimension ? row[first + d] : 0.0F; });
        }
      }
      sums.flush(job.totals, dimension, set.first + k, first);
    }
  }
}

/// A tile of frames stays in shared memory while the centroids pass by; each thread keeps only the
/// nearest that it has seen. Then the same block does the update.
template <int kFramesPerThread, int kComponentsPerThread>
__global__ void __launch_bounds__(kThreads, 2) assign_and_update(const Summing job) {
  using Tiling = Tiles<kFramesPerThread, kComponentsPerThread>;
  __shared__ typename Tiling::Memory memory;
  __shared__ NearestKeys nearest;
  Tiling tiles(memory, job.gaussians, job.work.rows, job.frames);

  const Piece piece = job.work.pieces[blockIdx.x];
  const Interval set = interval_at(job.gaussians.starts, piece.label);
  // The first tile's barriers come between this and the first atomicMin.
  for (int frame = thread_index(); frame < piece.count; frame += kThreads) nearest[frame] = ~NearestKey{0};

  for (int offset = 0; offset < piece.count; offset += Tiling::kFrames) {
    const Interval places = Interval{piece.begin, piece.count}.part(offset, Tiling::kFrames);
    float least[kFramesPerThread];
    unsigned winners[kFramesPerThread] = {};
#pragma unroll
    for (int i = 0; i < kFramesPerThread; ++i) least[i] = FLT_MAX;
    for (int k = 0; k < set.count; k += Tiling::kComponents) {
      tiles.for_each_distance(places, set.part(k, Tiling::kComponents),
                              [&](int own, int /*frame*/, int component, float distance) {
                                if (distance < least[own]) {
                                  least[own] = distance;
                                  winners[own] = k + component;
                                }
                              });
    }
#pragma unroll
    for (int i = 0; i < kFramesPerThread; ++i) {
      const int frame = i * kLanes + lane_index();
      if (frame < places.count) {
        atomicMin(&nearest[offset + frame], NearestKey{__float_as_uint(least[i])} << 32U | winners[i]);
      }
    }
  }
  __syncthreads();
  add_to_nearest(job, piece, set, nearest);
}

template <typename Shares>
void launch_sums(const Queue& queue, const Summing& summing, const Shares& shares) {
  dim3 grid = grid_for(queue, summing.work.pieces.size,
                       tiles_for(summing.gaussians.most_components, kSummedComponents));
  grid.z = tiles_for(summing.gaussians.dimension, RunningSums::kDimensions);
  launch(queue, "add statistics", add_statistics<Shares>, grid, kThreads, summing, shares);
}

}  // namespace

void launch_posterior_sums(const Queue& queue, const Summing& summing, Span<const float> scores,
                           Span<float2> scales) {
  const dim3 grid = grid_for(queue, summing.work.pieces.size, Piece::kLongest / kLanes);
  launch(queue, "normalise", normalise, grid, kThreads, summing, scores, scales);
  launch_sums(queue, summing, PosteriorShares{scores, scales});
}

void launch_nearest_sums(const Queue& queue, const Summing& summing, Span<const float> scores,
                         Span<int> nearest) {
  const dim3 grid = grid_for(queue, summing.work.pieces.size, Piece::kLongest / kThreads);
  launch(queue, "find nearest", find_nearest, grid, kThreads, summing, scores, nearest);
  launch_sums(queue, summing, NearestShares{nearest});
}

void launch_fused_kmeans(const Queue& queue, const Summing& summing, bool register_tiles) {
  const auto kernel = register_tiles ? &assign_and_update<4, 8> : &assign_and_update<1, 1>;
  launch(queue, "assign and update", kernel, static_cast<unsigned>(summing.work.pieces.size), kThreads,
         summing);
}

}  // namespace gaussmith::cuda
