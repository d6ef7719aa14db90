#pragma once

#include <fmt/core.h>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace gaussmith {

/// Quiet hides progress and notes; warnings still show. Mute hides all, for ranks after the first.
enum class Verbosity { kMute, kQuiet, kNormal };
void set_verbosity(Verbosity verbosity);
Verbosity verbosity();

/// Writes a line to stderr, clear of any progress bar, if the verbosity is `least` or more.
void print_message(Verbosity least, std::string_view line);

template <typename... Arguments>
void note(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  print_message(Verbosity::kNormal, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <typename... Arguments>
void warn(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  print_message(Verbosity::kQuiet, "warning: " + fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// A bar with the time left on a terminal; elsewhere a plain line every few seconds.
class Progress {
 public:
  Progress(std::string label, int64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Any thread may call it.
  void advance(int64_t amount = 1);

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  int64_t total_;
  int64_t done_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_ = started_;
  std::mutex mutex_;
};

}  // namespace gaussmith
