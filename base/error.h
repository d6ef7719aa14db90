#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace gaussmith {

/// Bad input or a failed run: exit status 1. The message names the file and the cause.
class Error : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// A wrong command line: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A place in a user's file. Lines count from 1; 0 means the file as a whole.
struct Location {
  std::string file;
  int line = 0;

  std::string text() const { return line > 0 ? fmt::format("{}:{}", file, line) : file; }
};

/// Something wrong with the input that the run can go on without.
struct Problem {
  Location where;
  std::string message;
  std::string utterance;  ///< Its id, where the problem belongs to one.
  bool skipped = true;    ///< False for a warning about something that was still used.

  std::string text() const {
    if (!skipped) return fmt::format("{}: {}", where.text(), message);
    return fmt::format("{}: {}; skipped{}{}", where.text(), message, utterance.empty() ? "" : " ", utterance);
  }
};

}  // namespace gaussmith
