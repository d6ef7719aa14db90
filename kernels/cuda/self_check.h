#pragma once

#include "kernels/backend.h"

namespace gaussmith::cuda {

/// Runs a tiny job on `backend` and on the control. Throws an Error that names the first to disagree.
void self_check(Backend& backend);

}  // namespace gaussmith::cuda
