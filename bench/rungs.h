#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bench/energy.h"
#include "bench/peaks.h"
#include "kernels/backend.h"

namespace gaussmith {

/// A backend, or one variant of a backend's kernels, to be held against the control.
struct Rung {
  std::string name;  ///< "cpu", "cuda" or such as "cuda/tiled".
  std::shared_ptr<Backend> backend;
  std::vector<std::string> cases;  ///< Those that set it apart; empty for all.
  /// Set for a GPU, which is also timed with its transfers, and at one number of threads only.
  std::function<Peaks()> device_peaks;
  EnergyMeter energy;
};

/// The control, and then the rungs of `backend`; "auto" takes all that work on this machine.
std::vector<Rung> rungs_for(const std::string& backend);

}  // namespace gaussmith
