#pragma once

#include "kernels/cuda/device/operands.h"

namespace gaussmith::cuda {

struct alignas(16) GraphNode {
  int mixture;
  float self_loop;
  int first_arc;  ///< Within its own graph.
  int end_arc;
};

struct alignas(8) GraphArc {
  int source;
  float weight;
};

/// A frame's live nodes, and where their forward scores lie among the utterance's cells.
struct alignas(16) Column {
  int first;
  int end;
  int first_cell;
  int segment_start;  ///< The frame at which the cells were last started afresh.
};

/// One utterance's share of the arrays of a Search.
struct Trellis {
  int first_row;
  int frames;
  int first_frame;  ///< Among all the frames that are searched.
  int nodes;
  int first_start;  ///< The nodes that a path may start at lie from here to `end_start`.
  int end_start;
  int widest;  ///< No column has more nodes.
  int cells;
  int64_t first_node;
  int64_t first_arc;
  int64_t first_cell;  ///< After its cells come its checkpoints, `widest` values each.
  int64_t end_cell;
};

struct NodePosterior {
  int frame;  ///< Among all the frames that are searched.
  int node;
  float weight;
};

/// Forward-backward counts probability in these units. Integer sums are the same in any order.
constexpr unsigned kCertainty = 1U << 31U;

struct Search {
  Gaussians gaussians;
  Span<const float> frames;
  bool viterbi;
  float beam;
  int band;
  float least_posterior;
  int lanes;  ///< That share one node's components: a power of two, at most a warp.

  Span<const Trellis> trellises;
  Span<const GraphNode> nodes;
  Span<const GraphArc> arcs;
  Span<const float> starts;
  Span<const float> ends;
  Span<const int> reach;  ///< By node, one past the last node that it or an earlier one leads to.

  Span<float> candidates;  ///< Scratch, by node.
  Span<Column> columns;    ///< Scratch, by frame.
  Span<float> cells;       ///< Scratch.
  Span<unsigned> masses;   ///< Forward-backward's scratch: two zeros for each node.

  Span<double> log_likelihoods;    ///< By utterance; minus infinity where no path reached an end.
  Span<int> paths;                 ///< Viterbi: by frame.
  Span<unsigned> visits;           ///< Forward-backward: by node, added to.
  Span<NodePosterior> posteriors;  ///< Forward-backward: in no order; those that do not fit are only counted.
  Span<unsigned long long> posterior_count;
};

void launch_search(const Queue& queue, const Search& search);

}  // namespace gaussmith::cuda
