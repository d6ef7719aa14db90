#include "kernels/cuda/status.h"

#include <nvtx3/nvToolsExt.h>

#include "base/error.h"

namespace gaussmith::cuda {
namespace {

std::string cuda_release(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

/// The runtime gives one status for a driver that is missing and for one that is old.
Error driver_error() {
  int version = 0;
  cudaDriverGetVersion(&version);
  if (version == 0) return Error("no NVIDIA driver is installed, so no GPU can be used");
  return Error(
      "the NVIDIA driver is too old: it supports CUDA {}, and this program was built with CUDA {}; update "
      "the "
      "driver, or build with an older CUDA Toolkit",
      cuda_release(version), cuda_release(CUDART_VERSION));
}

}  // namespace

void check(cudaError_t status, const char* activity) {
  if (status == cudaSuccess) return;
  switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
      throw driver_error();
    case cudaErrorNoDevice:
      throw Error("the NVIDIA driver finds no GPU; nvidia-smi and CUDA_VISIBLE_DEVICES may show why");
    case cudaErrorNoKernelImageForDevice:
      throw Error(
          "this build has no code for this GPU; build again with its number in CMAKE_CUDA_ARCHITECTURES");
    case cudaErrorMemoryAllocation:
      throw Error("the GPU is out of memory ({}); stop other programs that use it, or give --backend cpu",
                  activity);
    default:
      throw Error("the GPU failed ({}): {}", activity, cudaGetErrorString(status));
  }
}

TraceRange::TraceRange(const char* name) { nvtxRangePushA(name); }

TraceRange::~TraceRange() { nvtxRangePop(); }

}  // namespace gaussmith::cuda
