#pragma once

#include <functional>
#include <string>

namespace gaussmith::test {

/// Runs `check` once on a real device, or in each thread order on the emulator.
void in_each_order(const std::function<void()>& check);

/// Whether the device is fast enough for jobs of a real corpus's size.
bool device_is_real();

/// The gaussmith program whose cuda backend uses this device.
std::string program_for_device();

/// Trains and aligns on the device and on cpu, and compares likelihoods and phones.
void expect_sat_agrees_with_cpu(const std::string& corpus, const std::string& options = "");

}  // namespace gaussmith::test
