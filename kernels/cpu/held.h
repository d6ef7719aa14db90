#pragma once

#include <vector>

#include "kernels/cpu/shard_store.h"
#include "kernels/label_index.h"

namespace gaussmith::cpu {

/// Rows end to end, without padding.
class HeldFeatures : public Features {
 public:
  HeldFeatures(FrameLayout layout, int dimension, std::unique_ptr<ShardStore> store)
      : Features(std::move(layout), dimension), store_(std::move(store)) {}

  int64_t spilled_bytes(int shard) const {
    return store_->spilled(shard) ? floats(layout().frames_in_shard(shard)) * int64_t{sizeof(float)} : 0;
  }
  Pinned shard(int shard) const { return store_->pin(shard, 0, floats(layout().frames_in_shard(shard))); }
  Pinned frames(FrameId first, int count) const {
    return store_->pin(layout().shard_of(first.utterance),
                       floats(layout().first_row(first.utterance) + first.frame), floats(count));
  }
  Pinned utterance(int utterance) const { return frames({utterance, 0}, layout().frames_of(utterance)); }

 private:
  int64_t floats(int64_t rows) const { return rows * dimension(); }

  std::unique_ptr<ShardStore> store_;
};

struct HeldAlignment : Alignment {
  using Alignment::Alignment;

  std::vector<LabelIndex> shards;
};

inline const HeldFeatures& held(const Features& features) {
  return dynamic_cast<const HeldFeatures&>(features);
}
inline const HeldAlignment& held(const Alignment& alignment) {
  return dynamic_cast<const HeldAlignment&>(alignment);
}

inline float weight_at(const LabelIndex& index, int place) {
  return index.weights.empty() ? 1 : index.weights[place];
}

}  // namespace gaussmith::cpu
