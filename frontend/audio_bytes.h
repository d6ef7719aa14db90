#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>

namespace gaussmith {

/// The bytes of an audio file, or those that a command printed, in any order.
class AudioBytes {
 public:
  /// Throws an Error that starts with `audio`.
  AudioBytes(const std::string& audio, bool is_command);

  int64_t size() const { return size_; }
  /// Returns how many bytes there were.
  int64_t read(int64_t offset, std::span<char> into);
  /// Shorter than `count` at the end of the file.
  std::string text(int64_t offset, int64_t count);
  /// Later reads see `bytes` at `offset`. The file stays as it is.
  void overlay(int64_t offset, std::string bytes);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void open(const std::string& path);
  void capture(const std::string& command);

  std::unique_ptr<std::FILE, Close> file_;
  int64_t size_ = 0;
  std::string window_;  ///< The bytes last read, as decoders ask for a few at a time.
  int64_t window_offset_ = 0;
  std::string overlay_;
  int64_t overlay_offset_ = 0;
};

}  // namespace gaussmith
