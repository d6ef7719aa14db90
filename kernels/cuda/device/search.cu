#include "kernels/cuda/device/search.h"
#include "kernels/cuda/device/trellis.cuh"

namespace gaussmith::cuda {
namespace {

/// Follows the best way into `node` back through the frames from `end` - 1 to `start`.
/// Of equal ways it takes the first.
__device__ __forceinline__ int trace_back(const Search& job, const Trellis& trellis,
                                          const ForwardPass& forward, int start, int end, int node) {
  for (int frame = end - 1; frame >= start; --frame) {
    float best = kNever;
    int best_source = 0;
    forward.for_each_way_in(node, forward.column(frame), [&](int source, float score) {
      if (score > best) {
        best = score;
        best_source = source;
      }
    });
    node = best_source;
    job.paths[trellis.first_frame + frame] = node;
  }
  return node;
}

/// The backward pass of forward-backward. A node's posterior is shared among the ways into it, in
/// proportion to their forward scores. That needs no emission again, and no probability is ever lost.
class BackwardPass {
 public:
  __device__ BackwardPass(const Search& search, const Trellis& trellis, const ForwardPass& forward)
      : search_(search), trellis_(trellis), forward_(forward) {}

  /// Reports the posteriors of `frame` and hands them to the frame before, which must be in the cells.
  __device__ __forceinline__ void pass_back(int frame) const {
    if (frame == trellis_.frames) {
      if (thread_index() == 0) share_out(frame, kExit, kCertainty);
      return;
    }
    const Column column = forward_.column(frame);
    for (int node = column.first + thread_index(); node < column.end; node += blockDim.x) {
      const unsigned mass = atomicExch(&mass_at(frame, node), 0U);
      if (mass == 0) continue;
      report(frame, node, static_cast<float>(mass) / kCertainty);
      search_.visits[trellis_.first_node + node] += mass - (frame > 0 ? share_out(frame, node, mass) : 0);
    }
  }

 private:
  __device__ unsigned& mass_at(int frame, int node) const {
    return search_.masses[2 * trellis_.first_node + (frame % 2 == 0 ? 0 : trellis_.nodes) + node];
  }

  __device__ void report(int frame, int node, float posterior) const {
    if (posterior < search_.least_posterior) return;
    const auto at = static_cast<int64_t>(atomicAdd(&search_.posterior_count[0], 1ULL));
    if (at < search_.posteriors.size)
      search_.posteriors[at] = {trellis_.first_frame + frame, node, posterior};
  }

  /// Returns the part that came by the self-loop. The likeliest way gets what rounding leaves.
  __device__ __forceinline__ unsigned share_out(int frame, int node, unsigned mass) const {
    const Column before = forward_.column(frame - 1);
    const LogSum total = forward_.sum_of_ways_in(node, before);
    const float scale = static_cast<float>(mass) / total.sum;
    int likeliest = -1;
    unsigned stayed = 0;
    const auto give = [&](int source, unsigned part) {
      if (part > 0) atomicAdd(&mass_at(frame - 1, source), part);
      if (source == node) stayed = part;
      mass -= part;
    };
    forward_.for_each_way_in(node, before, [&](int source, float score) {
      if (likeliest < 0 && score == total.peak) {
        likeliest = source;
      } else {
        give(source, min(mass, __float2uint_rn(__expf(score - total.peak) * scale)));
      }
    });
    if (likeliest >= 0) give(likeliest, mass);
    return stayed;
  }

  const Search& search_;
  const Trellis& trellis_;
  const ForwardPass& forward_;
};

/// A block for each utterance, from its first frame to its last and back.
__global__ void __launch_bounds__(kThreads, 2) search_graphs(const Search job) {
  __shared__ ForwardPass::Slots slots;
  const Trellis trellis = job.trellises[blockIdx.x];
  ForwardPass forward(job, trellis, slots);
  const double log_likelihood = forward.run();
  if (thread_index() == 0) job.log_likelihoods[blockIdx.x] = log_likelihood;
  if (log_likelihood == kNever) return;

  const BackwardPass backward(job, trellis, forward);
  int node = kExit;
  for (int end = trellis.frames; end > 0;) {
    if (end < trellis.frames) forward.restore_segment(end);
    const int start = forward.column(end - 1).segment_start;
    if (job.viterbi) {
      if (thread_index() == 0) node = trace_back(job, trellis, forward, start, end, node);
      __syncthreads();
    } else {
      for (int frame = end; frame > start; --frame) {
        backward.pass_back(frame);
        __syncthreads();
      }
    }
    end = start;
  }
  if (!job.viterbi) backward.pass_back(0);
}

}  // namespace

void launch_search(const Queue& queue, const Search& search) {
  // About as many groups of lanes as a beam keeps nodes.
  const int threads = std::clamp(search.lanes * 32, 2 * kLanes, int{kThreads});
  launch(queue, "search graphs", search_graphs, static_cast<unsigned>(search.trellises.size), threads,
         search);
}

}  // namespace gaussmith::cuda
