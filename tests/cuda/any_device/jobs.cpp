#include "tests/cuda/any_device/jobs.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "tests/kernels/cases/agreement.h"

namespace gaussmith::test {
namespace {

constexpr int kRecitedMixtures = 7;
constexpr float kRecitedSpacing = 10;

Mixtures recited_mixtures() {
  Mixtures mixtures{.means = Matrix(kRecitedMixtures, 1), .variances = Matrix(kRecitedMixtures, 1, 1)};
  for (int mixture = 0; mixture < kRecitedMixtures; ++mixture) {
    mixtures.starts.push_back(mixture + 1);
    mixtures.weights.push_back(1);
    mixtures.means(mixture, 0) = kRecitedSpacing * static_cast<float>(mixture);
  }
  return mixtures;
}

SearchGraph chain_of(int nodes) {
  SearchGraph graph;
  for (int node = 0; node < nodes; ++node) {
    graph.nodes.push_back({node % kRecitedMixtures, -1});
    if (node > 0) graph.arcs.push_back({node - 1, -1});
    graph.arc_starts.push_back(node);
  }
  graph.nodes.front().start = -1;
  graph.nodes.back().end = 0;
  return graph;
}

std::vector<double> joined(std::vector<double> first, const std::vector<double>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Job::Job(int dimension, const ShardShapes& shapes, const std::vector<int>& sizes, bool soft)
    : sample(speech_like(dimension, shapes, Random(1))) {
  label_frames(sample, static_cast<int>(sizes.size()), soft, Random(2));
  mixtures = mixtures_for(sample, sizes, Random(3));
  centroids = centroids_for(sample, sizes, Random(4));
}

int64_t Job::frame_bytes() const {
  return sample.layout().frames() * sample.dimension * int64_t{sizeof(float)};
}

std::vector<double> Job::steps(Backend& backend) const {
  const FeaturesHandle features = sample.stored_in(backend);
  const AlignmentHandle alignment = sample.held_in(backend);
  return joined(numbers_of(backend.accumulate(mixtures, *features, *features, *alignment)),
                numbers_of(backend.assign(centroids, *features, *alignment)));
}

std::vector<double> Job::searches(Backend& backend, int nodes) const {
  const FeaturesHandle features = sample.stored_in(backend);
  const auto search = [&](SearchMethod method) {
    return numbers_of(search_all(backend, mixtures, *features, {method, 1e4}, [&](int utterance) {
      return random_graph(nodes, mixtures.size(), nodes / 2, Random(utterance));
    }));
  };
  return joined(search(SearchMethod::kViterbi), search(SearchMethod::kForwardBackward));
}

std::vector<double> Job::scores(Backend& backend, int utterance) const {
  const FeaturesHandle features = sample.stored_in(backend);
  const Matrix scores =
      backend.scorer(mixtures)->score(*features, {utterance, 0}, features->layout().frames_of(utterance));
  return {scores.values().begin(), scores.values().end()};
}

void Recital::check(Backend& backend, SearchMethod method) const {
  const Mixtures mixtures = recited_mixtures();
  std::vector<Occupation> path;
  Shard shard{{frames}, Matrix(0, 1)};
  for (int frame = 0; frame < frames; ++frame) {
    path.push_back({frame, static_cast<int>(int64_t{frame} * nodes / frames)});
    shard.frames.append_row(mixtures.means.row(path.back().label % kRecitedMixtures));
  }
  const FeaturesHandle features = backend.store(1, 1, [&](int /*shard*/) { return shard; });
  const std::vector<Traversal> found = search_all(backend, mixtures, *features, {method, 60},
                                                  [&](int /*utterance*/) { return chain_of(nodes); });
  EXPECT_TRUE(found.at(0).occupations == path);
  EXPECT_NEAR(found.at(0).log_likelihood / frames, -1 - std::log(2 * std::numbers::pi) / 2, 1e-6);
}

}  // namespace gaussmith::test
