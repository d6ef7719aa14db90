#pragma once

#include <cuda_runtime.h>

namespace gaussmith::cuda {

/// Throws an Error that says what went wrong and what to do about it, unless the call succeeded.
void check(cudaError_t status, const char* activity);

/// Names its own lifetime on the timeline of NVIDIA's profilers.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();
};

}  // namespace gaussmith::cuda
