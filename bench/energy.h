#pragma once

#include <functional>
#include <string>

namespace gaussmith {

/// Returns the joules used since its last call. Empty where no counter can be read.
using EnergyMeter = std::function<double()>;

/// All processor packages, through RAPL. Most systems let only root read it.
EnergyMeter cpu_energy_meter(const std::string& powercap_folder = "/sys/class/powercap");

/// All NVIDIA GPUs, through NVML.
EnergyMeter gpu_energy_meter(const std::string& library = "libnvidia-ml.so.1");

}  // namespace gaussmith
