#pragma once

#include <string>
#include <string_view>

#include "bench/benchmark.h"

namespace gaussmith {

/// What `bench --json` prints.
std::string results_json(const BenchResults& results);

/// The reverse. Throws an Error that names `path` and the cause.
BenchResults parse_results(std::string_view json, const std::string& path);

}  // namespace gaussmith
