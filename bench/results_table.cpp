#include "bench/results_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace gaussmith {
namespace {

std::string cell_of(std::optional<double> value, double scale, int decimals, std::string_view unit = "") {
  return value ? fmt::format("{:.{}f}{}", *value * scale, decimals, unit) : "";
}

std::string baseline_cell(const Measurement& row) {
  if (!row.baseline_seconds) return "";
  return fmt::format("{}{:+.0f}%", row.regressed ? "REGRESSION " : "",
                     100 * (row.seconds / *row.baseline_seconds - 1));
}

std::vector<std::pair<std::string, std::string>> headed_cells(const Measurement& row) {
  return {{"case", row.name},
          {"backend", row.backend},
          {"threads", std::to_string(row.threads)},
          {"frames", std::to_string(row.shape.frames)},
          {"D", row.shape.dimension > 0 ? std::to_string(row.shape.dimension) : ""},
          {"K", row.shape.components > 0 ? std::to_string(row.shape.components) : ""},
          {"median ms", cell_of(row.seconds, 1e3, 2)},
          {"spread", cell_of(row.spread, 100, 0, "%")},
          {"with transfers", cell_of(row.seconds_with_transfers, 1e3, 2)},
          {"speed-up", cell_of(row.speedup, 1, 1, "x")},
          {"scaling", cell_of(row.scaling, 1, 2, "x")},
          {"difference", row.backend == "control" ? "" : fmt::format("{:.1e}", row.difference)},
          {"GFLOP/s", cell_of(row.gflops, 1, 1)},
          {"of peak", cell_of(row.share_of_peak_flops(), 100, 0, "%")},
          {"GB/s", cell_of(row.gb_per_second, 1, 2)},
          {"of peak", cell_of(row.share_of_peak_bandwidth(), 100, 0, "%")},
          {"joules", cell_of(row.joules, 1, 3)},
          {"GFLOP/J", cell_of(row.gflop_per_joule(), 1, 2)},
          {"against baseline", baseline_cell(row)}};
}

}  // namespace

std::vector<std::vector<std::string>> result_cells(const BenchResults& results) {
  std::vector<std::vector<std::pair<std::string, std::string>>> rows;
  for (const Measurement& measurement : results.measurements) rows.push_back(headed_cells(measurement));
  std::vector<std::vector<std::string>> cells(rows.size() + 1);
  for (size_t column = 0; !rows.empty() && column < rows[0].size(); ++column) {
    if (std::ranges::all_of(rows, [&](const auto& row) { return row[column].second.empty(); })) continue;
    cells[0].push_back(rows[0][column].first);
    for (size_t row = 0; row < rows.size(); ++row) cells[row + 1].push_back(rows[row][column].second);
  }
  return cells;
}

std::vector<std::string> result_notes(const BenchResults& results) {
  std::vector<std::string> notes;
  for (const auto& [name, peaks] : results.machines) {
    notes.push_back(
        fmt::format("Peak of {}: {:.1f} GFLOP/s, {:.1f} GB/s", name, peaks.gflops, peaks.gb_per_second));
  }
  const auto count = [&](const auto& test) { return std::ranges::count_if(results.measurements, test); };
  if (count([](const Measurement& row) { return !row.joules; }) > 0) {
    const bool none = count([](const Measurement& row) { return row.joules.has_value(); }) == 0;
    notes.push_back(fmt::format("Energy: not available{} (it needs readable RAPL or NVML counters)",
                                none ? "" : " where it is blank"));
  }
  if (const auto compared = count([](const Measurement& row) { return row.baseline_seconds.has_value(); })) {
    notes.push_back(fmt::format("Baseline: {} of {} measurements are slower by more than the noise",
                                count(&Measurement::regressed), compared));
  }
  return notes;
}

std::string results_table(const BenchResults& results) {
  constexpr size_t kTextColumns = 2;
  const auto cells = result_cells(results);
  std::vector<size_t> widths(cells[0].size());
  for (const auto& row : cells) {
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : cells) {
    for (size_t column = 0; column < row.size(); ++column) {
      text += column < kTextColumns ? fmt::format("{:<{}}  ", row[column], widths[column])
                                    : fmt::format("{:>{}}  ", row[column], widths[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return fmt::format("{}\n{}\n", text, fmt::join(result_notes(results), "\n"));
}

}  // namespace gaussmith
