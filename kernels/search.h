#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "kernels/alignment.h"

namespace gaussmith {

inline constexpr float kImpossible = -std::numeric_limits<float>::infinity();

/// An HMM with no cycle but its self-loops. Every node emits, every arc leads to a later node, and
/// weights are natural logarithms. So the live nodes of a frame lie in one short range of numbers.
struct SearchGraph {
  struct Node {
    int mixture;
    float self_loop;
    float start = kImpossible;  ///< Weight of being the first frame's node.
    float end = kImpossible;    ///< Weight of being the last frame's node.
  };
  struct Arc {
    int source;
    float weight;
  };

  static constexpr int kMostArcsIntoNode = 254;  ///< So that a back-pointer fits a byte.

  std::vector<Node> nodes;
  std::vector<int> arc_starts{0};  ///< Arcs into node n are arc_starts[n] up to arc_starts[n + 1].
  std::vector<Arc> arcs;
};

enum class SearchMethod { kViterbi, kForwardBackward };

/// After each frame, nodes whose forward score is more than `beam` under the best are dropped. If
/// the rest span more than `band` numbers, those more than band / 2 from the best are dropped too.
struct SearchOptions {
  static constexpr int kWidestBand = 4096;

  SearchMethod method = SearchMethod::kViterbi;
  float beam = 200;
  int band = kWidestBand;
  float least_posterior = 1e-3F;  ///< Forward-backward reports no lighter occupation.
};

struct Traversal {
  /// Labelled with nodes, in order of frame. Viterbi gives one a frame. Empty if no path reached an end.
  std::vector<Occupation> occupations;
  /// Forward-backward only: by node, the probability that the path passes through it.
  std::vector<float> visits;
  double log_likelihood = 0;  ///< Of the best path or of all paths, graph weights included.
};

/// Each is called once for each utterance, from any thread.
using GraphSource = std::function<SearchGraph(int utterance)>;
using TraversalSink = std::function<void(int utterance, Traversal traversal)>;

}  // namespace gaussmith
