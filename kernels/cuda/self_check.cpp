#include "kernels/cuda/self_check.h"

#include <cmath>

#include "base/error.h"
#include "base/random.h"
#include "kernels/control/backend.h"

namespace gaussmith::cuda {
namespace {

constexpr int kCheckedFrames = 70;
constexpr int kCheckedDimension = 5;

Matrix random_matrix(Random& random, int rows, int columns, double least) {
  Matrix matrix(rows, columns);
  for (float& value : matrix.values()) value = static_cast<float>(least + random.uniform());
  return matrix;
}

Mixtures checked_mixtures(Random& random) {
  Mixtures mixtures{.starts = {0, 3, 36}};
  for (int mixture = 0; mixture < mixtures.size(); ++mixture) {
    mixtures.weights.resize(mixtures.starts[mixture + 1],
                            1.0F / static_cast<float>(mixtures.components_of(mixture)));
  }
  mixtures.means = random_matrix(random, mixtures.components(), kCheckedDimension, 0);
  mixtures.variances = random_matrix(random, mixtures.components(), kCheckedDimension, 0.1);
  return mixtures;
}

SearchGraph checked_graph(int /*utterance*/) {
  return {.nodes = {{0, -1, 0}, {1, -1}, {0, -1, kImpossible, 0}},
          .arc_starts = {0, 0, 1, 2},
          .arcs = {{0, -1}, {1, -1}}};
}

struct Answer {
  const char* subject;
  std::vector<double> values;
};

Answer answer_of(const char* subject, const auto& values) {
  return {subject, {values.begin(), values.end()}};
}

std::vector<Answer> answers_of(Backend& backend) {
  Random random(1);
  const Mixtures mixtures = checked_mixtures(random);
  const Centroids centroids{mixtures.starts, mixtures.means, Matrix(mixtures.size(), kCheckedDimension, 1)};
  const FeatureMap map{
      .filters = {{1, random_matrix(random, kCheckedDimension, 3 * kCheckedDimension, -0.4)}}};
  const FeaturesHandle stored = backend.store(kCheckedDimension, 1, [&](int /*shard*/) {
    return Shard{{kCheckedFrames}, random_matrix(random, kCheckedFrames, kCheckedDimension, 0)};
  });
  const FeaturesHandle features = backend.derive(*stored, map);
  const AlignmentHandle alignment = backend.hold(features->layout(), mixtures.size(), [](int /*utterance*/) {
    std::vector<Occupation> occupations(kCheckedFrames);
    for (int frame = 0; frame < kCheckedFrames; ++frame) occupations[frame] = {frame, frame % 2};
    return occupations;
  });

  std::vector<Answer> answers;
  answers.push_back(
      answer_of("scores", backend.scorer(mixtures)->score(*features, {0, 0}, kCheckedFrames).values()));
  answers.push_back(answer_of(
      "statistics", backend.accumulate(mixtures, *features, *features, *alignment).second.values()));
  answers.push_back(
      answer_of("k-means sums", backend.assign(centroids, *features, *alignment).first.values()));
  backend.search(mixtures, *features, std::vector{0}, {}, checked_graph,
                 [&](int /*utterance*/, const Traversal& path) {
                   answers.push_back({"alignments", {path.log_likelihood}});
                   for (const Occupation& occupation : path.occupations)
                     answers.back().values.push_back(occupation.label);
                 });
  return answers;
}

}  // namespace

void self_check(Backend& backend) {
  const std::vector<Answer> expected = answers_of(*control::make_backend());
  const std::vector<Answer> actual = answers_of(backend);
  const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-3 * (1 + std::abs(a)); };
  for (size_t at = 0; at < expected.size(); ++at) {
    if (!std::ranges::equal(expected[at].values, actual[at].values, close)) {
      throw Error("the {} failed its self-check: its {} differ from the control's", backend.hardware(),
                  expected[at].subject);
    }
  }
}

}  // namespace gaussmith::cuda
