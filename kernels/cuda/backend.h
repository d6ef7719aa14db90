#pragma once

#include "kernels/backend.h"

namespace gaussmith::cuda {

/// Whether this build has CUDA and the machine has NVIDIA's driver, usable or not.
bool driver_present();

/// Throws an Error with the cause if no device works.
std::unique_ptr<Backend> make_backend(const BackendOptions& options);

}  // namespace gaussmith::cuda
