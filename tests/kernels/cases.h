#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/backend.h"

// The one list of seeded cases that every backend, variant and instruction set must pass.
// Link gaussmith_kernel_cases for it.
namespace gaussmith::test {

/// The Backend function that a case is mainly about.
enum class Operation { kStore, kDerive, kScore, kAccumulate, kAssign, kDiscriminate, kAdapt, kSearch };

struct BackendCase {
  std::string name;  ///< Fit to name a test.
  Operation operation;
  /// Reports to GoogleTest. It skips the test if it needs AN4 and that is absent.
  std::function<void(Backend&)> check;
};

std::vector<BackendCase> backend_cases();

/// Viterbi and forward-backward against every path of small random graphs. It is in the list too.
void check_search_by_brute_force(Backend& backend);

}  // namespace gaussmith::test
