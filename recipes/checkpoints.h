#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cluster.h"
#include "recipes/recipe.h"
#include "recipes/training_state.h"

namespace gaussmith {

/// The latest state of each stage, in a file of its own. Each is stamped with a digest of the data
/// and of the recipe up to its stage, so a change keeps the stages that came before it.
/// Only rank 0 touches the files.
class Checkpoints {
 public:
  /// `data_digest` must change with anything but the recipe that bears on the model.
  Checkpoints(std::string folder, const Recipe& recipe, const std::string& data_digest, Cluster& cluster);

  /// The furthest state that still holds, on every rank.
  std::optional<TrainingState> latest() const;
  void save(const TrainingState& state) const;

 private:
  std::string path_of(size_t stage) const;
  std::string latest_bytes() const;

  std::string folder_;
  std::vector<std::string> names_;
  std::vector<std::string> stamps_;
  Cluster& cluster_;
};

}  // namespace gaussmith
