#include "kernels/cuda/graphs.h"

#include <cmath>

#include "base/parallel.h"

namespace gaussmith::cuda {
namespace {

/// A beam seldom keeps more nodes than this, so most utterances are one segment and are scored once.
constexpr int64_t kUsualWidth = 128;
constexpr int64_t kMostUsualCells = 1 << 22;

/// Whatever the beam keeps, cells and checkpoints then grow with the square root of a long utterance.
void plan_cells(Trellis& trellis) {
  const int64_t frames = trellis.frames;
  const int64_t widest = trellis.widest;
  const auto root = static_cast<int64_t>(std::ceil(std::sqrt(frames)));
  const int64_t cells =
      std::min({frames * widest, std::max(widest * root, std::min(frames * kUsualWidth, kMostUsualCells)),
                int64_t{1} << 30});
  const int64_t most_segments = tiles_for(frames, cells / widest);
  trellis.cells = static_cast<int>(cells);
  trellis.end_cell = trellis.first_cell + cells + most_segments * widest;
}

void copy_graph(const SearchGraph& graph, Trellis& trellis, PackedGraphs& packed) {
  const std::span reach = std::span(packed.reach).subspan(trellis.first_node, trellis.nodes);
  for (int node = 0; node < trellis.nodes; ++node) {
    const SearchGraph::Node& state = graph.nodes[node];
    const int64_t at = trellis.first_node + node;
    packed.nodes[at] = {state.mixture, state.self_loop, graph.arc_starts[node], graph.arc_starts[node + 1]};
    packed.starts[at] = state.start;
    packed.ends[at] = state.end;
    if (state.start != kImpossible) {
      if (trellis.end_start == 0) trellis.first_start = node;
      trellis.end_start = node + 1;
    }
    reach[node] = node + 1;
    for (int arc = graph.arc_starts[node]; arc < graph.arc_starts[node + 1]; ++arc) {
      packed.arcs[trellis.first_arc + arc] = {graph.arcs[arc].source, graph.arcs[arc].weight};
      reach[graph.arcs[arc].source] = node + 1;
    }
  }
  for (int node = 1; node < trellis.nodes; ++node) reach[node] = std::max(reach[node], reach[node - 1]);
}

}  // namespace

PackedGraphs pack_graphs(const Batch& batch, std::span<const int> utterances, const GraphSource& source,
                         int band) {
  std::vector<SearchGraph> graphs(utterances.size());
  parallel_for(std::ssize(graphs), [&](int64_t at) { graphs[at] = source(utterances[at]); });

  PackedGraphs packed;
  Trellis next{};
  for (size_t at = 0; at < graphs.size(); ++at) {
    next.first_row = batch.row_of({utterances[at], 0});
    next.frames = batch.row_of({utterances[at] + 1, 0}) - next.first_row;
    next.nodes = static_cast<int>(graphs[at].nodes.size());
    next.widest = std::clamp(next.nodes - 1, 0, band) + 1;
    plan_cells(next);
    packed.trellises.push_back(next);
    next.first_frame += next.frames;
    next.first_node += next.nodes;
    next.first_arc += std::ssize(graphs[at].arcs);
    next.first_cell = next.end_cell;
  }

  packed.nodes.resize(next.first_node);
  packed.starts.resize(next.first_node);
  packed.ends.resize(next.first_node);
  packed.reach.resize(next.first_node);
  packed.arcs.resize(next.first_arc);
  parallel_for(std::ssize(graphs), [&](int64_t at) { copy_graph(graphs[at], packed.trellises[at], packed); });
  return packed;
}

}  // namespace gaussmith::cuda
