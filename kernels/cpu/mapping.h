#pragma once

#include <optional>
#include <vector>

#include "kernels/cpu/diagonals.h"
#include "kernels/cpu/held.h"
#include "kernels/cpu/products.h"

namespace gaussmith::cpu {

/// A FeatureMap, ready to apply. The map must outlive it.
class Mapping {
 public:
  Mapping(const FeatureMap& map, int input_dimension);

  int output_dimension() const { return output_dimension_; }
  /// Writes the shard's mapped rows end to end, using all threads.
  void apply(const HeldFeatures& features, int shard, float* mapped) const;

 private:
  /// Rows from `begin` up to `end` of an utterance. Those beyond its ends repeat the nearest one.
  struct Stretch {
    int utterance;
    int frames;  ///< Of the whole utterance.
    int begin;
    int end;
  };
  /// A filter. With no weights in either form, it only joins frames.
  struct Step {
    Step(const Filter& filter, int dimension);
    /// Gives `count` rows, from that many and their context.
    Buffer<float> apply(const Buffer<float>& rows, int count) const;

    int context;
    int input_dimension;
    int output_dimension;
    std::optional<PaddedMatrix> dense;  ///< Transposed.
    std::optional<Diagonals> sparse;
  };

  void apply(const float* utterance_rows, Stretch stretch, float* mapped) const;

  const FeatureMap& map_;
  int input_dimension_;
  int output_dimension_;
  int context_ = 0;  ///< Of all steps together.
  std::vector<Step> steps_;
};

}  // namespace gaussmith::cpu
