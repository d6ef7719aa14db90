#pragma once

#include "kernels/cuda/device/search.h"
#include "kernels/cuda/storage.h"

namespace gaussmith::cuda {

/// The graphs of some of a batch's utterances, end to end, as the arrays of a Search.
struct PackedGraphs {
  std::vector<Trellis> trellises;
  std::vector<GraphNode> nodes;
  std::vector<GraphArc> arcs;
  std::vector<float> starts;
  std::vector<float> ends;
  std::vector<int> reach;
};

PackedGraphs pack_graphs(const Batch& batch, std::span<const int> utterances, const GraphSource& source,
                         int band);

}  // namespace gaussmith::cuda
