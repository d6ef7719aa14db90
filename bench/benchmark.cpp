#include "bench/benchmark.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"

namespace gaussmith {
namespace {

constexpr int kEnoughRuns = 7;
/// A slow job stops short of kEnoughRuns after so many times BenchOptions::seconds.
constexpr double kPatience = 6;
/// Whole runs drift by about this much on a shared machine, however steady each is in itself.
constexpr double kDrift = 0.15;

double seconds_taken(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Sorted.
std::vector<double> time_runs(const std::function<void()>& work, double least_seconds) {
  std::vector<double> times;
  double spent = 0;
  do {
    spent += times.emplace_back(seconds_taken(work));
  } while (spent < least_seconds || (times.size() < kEnoughRuns && spent < kPatience * least_seconds));
  std::ranges::sort(times);
  return times;
}

double quantile_of(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  return std::lerp(sorted[std::floor(place)], sorted[std::ceil(place)], place - std::floor(place));
}

/// NaN unless both are finite throughout and equally long.
double difference_between(const std::vector<double>& outcome, const std::vector<double>& reference,
                          bool in_bulk) {
  if (outcome.size() != reference.size() || outcome.empty()) return NAN;
  double largest = 0;
  double total = 0;
  double magnitude = 0;
  for (size_t index = 0; index < outcome.size(); ++index) {
    const double difference = std::abs(outcome[index] - reference[index]);
    if (!std::isfinite(difference)) return NAN;
    largest = std::max(largest, difference);
    total += difference;
    magnitude += std::abs(reference[index]);
  }
  return in_bulk ? total / magnitude : largest;
}

void verify(Measurement& measurement, const Workload& workload, const Trial& trial,
            const std::vector<double>& reference) {
  measurement.difference = difference_between(trial.outcome(), reference, workload.judged_in_bulk);
  if (measurement.difference <= workload.tolerance) return;
  const std::string fault =
      std::isnan(measurement.difference)
          ? "its result is incomplete or not finite"
          : fmt::format("it differs from the control by {:.3g}, where {:.3g} is allowed",
                        measurement.difference, workload.tolerance);
  throw Error("{} is wrong at {} ({}): {}", measurement.rung_text(), workload.name,
              shape_text(workload.shape), fault);
}

/// An empty `reference` is filled in: this is then the control, whose every run counts, being slow.
Measurement measure(const Workload& workload, const Rung& rung, const BenchOptions& options,
                    std::vector<double>& reference) {
  Measurement result{workload.name, workload.shape, rung.name, thread_count()};
  result.tolerance = workload.tolerance;
  const Trial trial = workload.prepare(*rung.backend);
  if (!reference.empty()) {
    trial.run();
    verify(result, workload, trial, reference);
  }

  if (rung.energy) rung.energy();
  const std::vector<double> times = time_runs(trial.run, options.seconds);
  result.runs = static_cast<int>(times.size());
  if (const double joules = rung.energy ? rung.energy() : 0; joules > 0) result.joules = joules / result.runs;
  if (reference.empty()) reference = trial.outcome();
  verify(result, workload, trial, reference);

  result.seconds = quantile_of(times, 0.5);
  result.fastest_seconds = times.front();
  if (result.runs >= 3)
    result.spread = (quantile_of(times, 0.75) - quantile_of(times, 0.25)) / result.seconds;
  if (workload.flops > 0) result.gflops = workload.flops / result.seconds / 1e9;
  if (workload.bytes > 0) result.gb_per_second = workload.bytes / result.seconds / 1e9;
  if (rung.device_peaks) {
    const auto upload_and_run = [&] { workload.prepare(*rung.backend).run(); };
    result.seconds_with_transfers = quantile_of(time_runs(upload_and_run, options.seconds / 4), 0.5);
  }
  return result;
}

std::set<int> thread_counts_for(const Rung& rung, bool is_reference) {
  if (is_reference) return {1};
  if (rung.device_peaks) return {thread_count()};
  return {1, std::min(2, thread_count()), thread_count()};
}

std::string threads_text(int threads) { return fmt::format("{} thread{}", threads, threads == 1 ? "" : "s"); }

/// Measures each machine's peaks when they are first asked for.
class PeakBook {
 public:
  PeakBook(const std::vector<Rung>& rungs, const BenchOptions& options) : options_(options) {
    for (const Rung& rung : rungs) {
      if (!rung.device_peaks) host_ = rung.backend->hardware();
    }
  }

  Peaks of(const Rung& rung) {
    const std::string name =
        rung.device_peaks ? rung.backend->hardware() : host_ + ", " + threads_text(thread_count());
    const auto known = std::ranges::find(machines, name, &Machine::name);
    if (known != machines.end()) return known->peaks;
    machines.push_back({name, rung.device_peaks ? rung.device_peaks() : options_.host_peaks()});
    return machines.back().peaks;
  }

  std::vector<Machine> machines;

 private:
  const BenchOptions& options_;
  std::string host_;
};

std::optional<double> ratio_of(std::optional<double> part, std::optional<double> whole) {
  return part && whole > 0 ? std::optional(*part / *whole) : std::nullopt;
}

}  // namespace

std::optional<double> Measurement::share_of_peak_flops() const { return ratio_of(gflops, peaks.gflops); }

std::optional<double> Measurement::share_of_peak_bandwidth() const {
  return ratio_of(gb_per_second, peaks.gb_per_second);
}

std::optional<double> Measurement::gflop_per_joule() const {
  return ratio_of(gflops, ratio_of(joules, seconds));
}

std::string Measurement::rung_text() const {
  return seconds_with_transfers ? backend : backend + ", " + threads_text(threads);
}

std::string shape_text(const Shape& shape) {
  std::string text = fmt::format("{} frames", shape.frames);
  if (shape.dimension > 0) text += fmt::format(", D={}", shape.dimension);
  if (shape.components > 0) text += fmt::format(", K={}", shape.components);
  return text;
}

BenchResults run_benchmark(const std::vector<WorkloadMaker>& workloads, const std::vector<Rung>& rungs,
                           const BenchOptions& options) {
  PeakBook peaks(rungs, options);
  std::vector<Measurement> measurements;
  Progress progress("bench", std::ssize(workloads));
  for (const WorkloadMaker& make : workloads) {
    const Workload workload = make();
    const size_t control = measurements.size();
    std::vector<double> reference;
    for (const Rung& rung : rungs) {
      if (!rung.cases.empty() && std::ranges::count(rung.cases, workload.name) == 0) continue;
      const size_t fewest_threads = measurements.size();
      for (const int threads : thread_counts_for(rung, &rung == &rungs.front())) {
        with_threads(threads, [&] {
          measurements.push_back(measure(workload, rung, options, reference));
          measurements.back().peaks = peaks.of(rung);
        });
        Measurement& latest = measurements.back();
        latest.speedup = measurements[control].seconds / latest.seconds;
        if (threads > measurements[fewest_threads].threads) {
          latest.scaling = measurements[fewest_threads].seconds / latest.seconds;
        }
      }
    }
    progress.advance();
  }
  return {std::move(peaks.machines), std::move(measurements)};
}

int compare_with_baseline(BenchResults& results, const BenchResults& baseline) {
  int shared = 0;
  for (Measurement& now : results.measurements) {
    const auto before = std::ranges::find_if(baseline.measurements, [&](const Measurement& other) {
      return std::tie(other.name, other.shape, other.backend, other.threads) ==
             std::tie(now.name, now.shape, now.backend, now.threads);
    });
    if (before == baseline.measurements.end()) continue;
    ++shared;
    now.baseline_seconds = before->seconds;
    // Noise only ever adds time, so even the fastest run must be slower than the baseline's usual one.
    now.regressed = now.fastest_seconds > before->seconds * (1 + kDrift + before->spread.value_or(kDrift));
  }
  return shared;
}

}  // namespace gaussmith
