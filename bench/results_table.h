#pragma once

#include <string>
#include <vector>

#include "bench/benchmark.h"

namespace gaussmith {

/// The headings, then a row for each measurement. Columns that would be empty are left out.
std::vector<std::vector<std::string>> result_cells(const BenchResults& results);

/// Lines on the machines' peaks, on energy and on the baseline.
std::vector<std::string> result_notes(const BenchResults& results);

/// Both, for a terminal.
std::string results_table(const BenchResults& results);

}  // namespace gaussmith
