#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/rungs.h"
#include "bench/workloads.h"

namespace gaussmith {

/// One workload on one rung and number of threads.
struct Measurement {
  std::string name;
  Shape shape;
  std::string backend;
  int threads = 1;
  int runs = 0;
  double seconds = 0;  ///< The median.
  double fastest_seconds = 0;
  std::optional<double> spread;  ///< Between the quartiles, over the median. Needs three runs.
  double speedup = 1;            ///< Over the control.
  double difference = 0;         ///< From the control.
  double tolerance = 0;
  std::optional<double> gflops;
  std::optional<double> gb_per_second;
  Peaks peaks;                    ///< Of the same device, or the same number of threads.
  std::optional<double> scaling;  ///< Speed-up over one thread.
  std::optional<double> seconds_with_transfers;
  std::optional<double> joules;            ///< For one run.
  std::optional<double> baseline_seconds;  ///< Where a baseline has the same measurement.
  bool regressed = false;

  std::optional<double> share_of_peak_flops() const;
  std::optional<double> share_of_peak_bandwidth() const;
  std::optional<double> gflop_per_joule() const;
  /// Such as "cpu, 2 threads".
  std::string rung_text() const;
};

struct Machine {
  std::string name;  ///< Such as "AVX-512, 2 threads".
  Peaks peaks;
};

struct BenchResults {
  std::vector<Machine> machines;
  std::vector<Measurement> measurements;
};

struct BenchOptions {
  double seconds = 0.15;  ///< The least time for which each measurement is repeated.
  std::function<Peaks()> host_peaks = measure_cpu_peaks;
};

/// The first rung is the reference, and runs on one thread. Others run on 1, 2 and thread_count().
/// Each is verified before it is timed: a result that is wrong or not finite throws an Error.
BenchResults run_benchmark(const std::vector<WorkloadMaker>& workloads, const std::vector<Rung>& rungs,
                           const BenchOptions& options);

/// Marks what has become slower than in `baseline` by more than the noise, and returns how many
/// measurements the two have in common.
int compare_with_baseline(BenchResults& results, const BenchResults& baseline);

/// Such as "16384 frames, D=39, K=256".
std::string shape_text(const Shape& shape);

}  // namespace gaussmith
