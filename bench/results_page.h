#pragma once

#include <string>

#include "bench/benchmark.h"

namespace gaussmith {

/// One HTML file, with no script and no link: speed-up curves, a roofline and the table.
std::string results_page(const BenchResults& results);

}  // namespace gaussmith
