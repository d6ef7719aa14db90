#pragma once

#include "kernels/cuda/device/mapping.h"
#include "kernels/cuda/storage.h"

namespace gaussmith::cuda {

/// A FeatureMap with its matrices on the device. The map must outlive it.
class Mapper {
 public:
  Mapper(Gpu& gpu, const FeatureMap& map, int input_dimension);

  Buffer<float> apply(const Batch& batch, Buffer<float> frames) const;

 private:
  struct Step {
    MapStep shape;
    Buffer<float> weights;
  };

  void add_transforms(int dimension);

  Gpu& gpu_;
  const FeatureMap& map_;
  std::vector<Step> steps_;
  std::vector<int> matrix_of_;
};

FeaturesHandle derive_features(Gpu& gpu, cpu::MemoryBudget& host, const DeviceFeatures& features,
                               const FeatureMap& map);

}  // namespace gaussmith::cuda
