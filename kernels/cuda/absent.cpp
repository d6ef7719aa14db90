// Stands in for the cuda backend in a build without the CUDA Toolkit.
#include "base/error.h"
#include "kernels/cuda/backend.h"

namespace gaussmith::cuda {

bool driver_present() { return false; }

std::unique_ptr<DeviceBackend> make_backend(const BackendOptions& /*options*/, const Variants& /*variants*/,
                                            int64_t /*memory_limit*/) {
  throw Error("this build has no CUDA: install the CUDA Toolkit and build again");
}

}  // namespace gaussmith::cuda
