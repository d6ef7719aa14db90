#include "base/progress.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

namespace gaussmith {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";
constexpr int kBarWidth = 30;

std::atomic<Verbosity> current_verbosity = Verbosity::kNormal;

bool draws_bars() {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  return terminal && verbosity() == Verbosity::kNormal;
}

void write_to_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void set_verbosity(Verbosity verbosity) { current_verbosity = verbosity; }

Verbosity verbosity() { return current_verbosity; }

void print_message(Verbosity least, std::string_view line) {
  if (verbosity() >= least) write_to_stderr(fmt::format("{}{}\n", draws_bars() ? kClearLine : "", line));
}

Progress::Progress(std::string label, int64_t total) : label_(std::move(label)), total_(total) {}

Progress::~Progress() {
  if (draws_bars()) write_to_stderr(kClearLine);
}

void Progress::advance(int64_t amount) {
  const std::scoped_lock lock(mutex_);
  done_ += amount;
  const auto now = Clock::now();
  if (done_ <= 0 || now - shown_ < std::chrono::milliseconds(draws_bars() ? 100 : 5000)) return;
  shown_ = now;

  const double share = std::min(1.0, static_cast<double>(done_) / static_cast<double>(total_));
  const double elapsed = std::chrono::duration<double>(now - started_).count();
  const auto left = static_cast<int64_t>(elapsed / share - elapsed);
  const std::string status = fmt::format("{:.0f}%, {}:{:02} left", 100 * share, left / 60, left % 60);
  if (draws_bars()) {
    const std::string bar(static_cast<size_t>(share * kBarWidth), '#');
    write_to_stderr(fmt::format("{}{} [{:<{}}] {}", kClearLine, label_, bar, kBarWidth, status));
  } else {
    note("{}: {}", label_, status);
  }
}

}  // namespace gaussmith
