#include <nvtx3/nvToolsExt.h>

#include <vector>

#include "tests/cuda/emulation/machine.h"

namespace emulation {
namespace {

Settings chosen_settings;
Record the_record;
std::string failure;
thread_local int selected_device = 0;
thread_local std::vector<const char*> open_ranges;

}  // namespace

std::unique_lock<std::recursive_mutex> lock_device() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

void reset(const Settings& settings) {
  chosen_settings = settings;
  the_record = {};
  failure.clear();
  forget_peak_memory();
}

const Settings& settings() { return chosen_settings; }

Record& record() { return the_record; }

cudaError_t fail(const std::string& cause) {
  if (failure.empty()) failure = cause;
  return status();
}

cudaError_t status() { return failure.empty() ? cudaSuccess : cudaErrorLaunchFailure; }

int current_device() { return selected_device; }

std::string current_range() { return open_ranges.empty() ? "" : open_ranges.back(); }

}  // namespace emulation

int nvtxRangePushA(const char* name) {
  emulation::open_ranges.push_back(name);
  return 0;
}

int nvtxRangePop() {
  emulation::open_ranges.pop_back();
  return 0;
}

const char* cudaGetErrorString(cudaError_t /*status*/) { return emulation::failure.c_str(); }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = emulation::settings().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (emulation::settings().driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  *count = emulation::settings().devices;
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  const emulation::Settings& settings = emulation::settings();
  *properties = {"emulated GPU", settings.capability / 10, settings.capability % 10, settings.multiprocessors,
                 settings.memory_pools ? 1 : 0};
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  const auto lock = emulation::lock_device();
  if (device < 0 || device >= emulation::settings().devices)
    return emulation::fail("there is no such device");
  emulation::selected_device = device;
  return cudaSuccess;
}
