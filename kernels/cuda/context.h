#pragma once

#include "kernels/cuda/dispatch.h"
#include "kernels/cuda/products.h"

namespace gaussmith::cuda {

/// What the passes of one backend share.
struct Context {
  Context(const BackendOptions& options, int64_t memory_limit, const Variants& variants)
      : gpu(options, memory_limit), products(gpu), dispatcher(gpu, variants) {}

  Gpu gpu;
  Products products;
  Dispatcher dispatcher;
  std::mutex scoring_mutex;  ///< Scorers take turns, which bounds their scratch memory.
};

}  // namespace gaussmith::cuda
