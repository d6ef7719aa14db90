#include "tests/cuda/any_device/devices.h"

#include "tests/cuda/emulation/emulator.h"
#include "tests/support/environment.h"

namespace gaussmith::test {

/// Each order also meets another kind of device, so that all ways through the host code are taken.
void in_each_order(const std::function<void()>& check) {
  using emulation::Order;
  const std::pair<const char*, emulation::Settings> devices[] = {
      {"forward", {.order = Order::kForward, .memory_pools = false}},
      {"reversed",
       {.order = Order::kReversed, .eager_uploads = true, .multiprocessors = 1, .memory = 32 << 20}},
      {"shuffled", {.order = Order::kShuffled}},
  };
  for (const auto& [name, settings] : devices) {
    SCOPED_TRACE(name);
    emulation::reset(settings);
    check();
  }
  emulation::reset();
}

bool device_is_real() { return false; }

std::string program_for_device() { return build_path("tests/gaussmith_emulated"); }

}  // namespace gaussmith::test
