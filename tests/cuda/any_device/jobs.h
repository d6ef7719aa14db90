#pragma once

#include "kernels/cuda/backend.h"
#include "tests/kernels/cases/samples.h"

namespace gaussmith::test {

/// Seeded frames with labels, and parameters for them.
struct Job {
  Job(int dimension, const ShardShapes& shapes, const std::vector<int>& sizes, bool soft = false);

  int64_t frame_bytes() const;
  /// The numbers of an E-step and a Lloyd step, in a row.
  std::vector<double> steps(Backend& backend) const;
  /// Those of Viterbi and forward-backward through graphs of `nodes` nodes.
  std::vector<double> searches(Backend& backend, int nodes) const;
  std::vector<double> scores(Backend& backend, int utterance) const;

  Sample sample;
  Mixtures mixtures;
  Centroids centroids;
};

/// An utterance that passes through a chain of nodes at an even pace, and leaves no doubt where it is.
struct Recital {
  int frames;
  int nodes;

  /// Checks that the search finds that path.
  void check(Backend& backend, SearchMethod method) const;
};
inline constexpr Recital kHourLongRecital{360'000, 200'000};

}  // namespace gaussmith::test
