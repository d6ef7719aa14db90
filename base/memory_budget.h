#pragma once

#include <cstdint>
#include <string>

namespace gaussmith {

/// Bytes of features to hold when the user names no size: half of what the machine has, or of what
/// the process's cgroup may use if that is less. `root` is where /proc and /sys are.
int64_t default_memory_budget(const std::string& root = "");

}  // namespace gaussmith
