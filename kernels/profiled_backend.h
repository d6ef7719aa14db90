#pragma once

#include "kernels/backend.h"

namespace gaussmith {

/// The same backend, with each call booked to an activity of its own name in base/profile.h.
/// Time that store() spends in its source, outside cepstra(), is the activity "read".
std::unique_ptr<Backend> profiled(std::unique_ptr<Backend> backend);

}  // namespace gaussmith
