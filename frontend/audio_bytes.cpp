#include "frontend/audio_bytes.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace gaussmith {
namespace {

constexpr int64_t kHeaderWindow = 1 << 12;
constexpr int64_t kDataWindow = 1 << 16;
constexpr int64_t kMostCommandGigabytes = 8;

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace

AudioBytes::AudioBytes(const std::string& audio, bool is_command) {
  is_command ? capture(audio) : open(audio);
  if (size_ == 0)
    throw Error("{}: {}", audio, is_command ? "the command printed nothing" : "the file is empty");
}

void AudioBytes::open(const std::string& path) {
  struct stat status {};
  // Opening a pipe could wait for ever, so look first.
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) throw Error("{}: not a plain file", path);
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) throw Error("{}: cannot open: {}", path, system_cause());
  size_ = status.st_size;
}

void AudioBytes::capture(const std::string& command) {
  file_.reset(std::tmpfile());
  if (!file_) throw Error("{}: cannot make a temporary file: {}", command, system_cause());
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(command.c_str(), "re"), pclose);
  if (!pipe) throw Error("{}: cannot run the command: {}", command, system_cause());
  std::array<char, kDataWindow> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), pipe.get())) {
    if (std::fwrite(block.data(), 1, count, file_.get()) != count || std::fflush(file_.get()) != 0) {
      throw Error("{}: cannot keep the command's output: {}", command, system_cause());
    }
    size_ += static_cast<int64_t>(count);
    if (size_ > kMostCommandGigabytes << 30) {
      throw Error("{}: the command's output is over the limit of {} GB", command, kMostCommandGigabytes);
    }
  }
  const int status = pclose(pipe.release());
  if (WIFSIGNALED(status)) throw Error("{}: the command was ended by signal {}", command, WTERMSIG(status));
  if (status != 0) throw Error("{}: the command failed with status {}", command, WEXITSTATUS(status));
}

int64_t AudioBytes::read(int64_t offset, std::span<char> into) {
  int64_t done = 0;
  while (done < std::ssize(into) && offset >= 0 && offset < size_ - done) {
    const int64_t at = offset + done;
    if (at < window_offset_ || at >= window_offset_ + std::ssize(window_)) {
      const bool sequential = at > 0 && at == window_offset_ + std::ssize(window_);
      window_.resize(std::min(sequential ? kDataWindow : kHeaderWindow, size_ - at));
      window_.resize(std::max<int64_t>(0, pread(fileno(file_.get()), window_.data(), window_.size(), at)));
      window_offset_ = at;
      if (window_.empty()) break;
    }
    done += static_cast<int64_t>(window_.copy(into.data() + done, into.size() - done, at - window_offset_));
  }
  for (int64_t index = 0; index < std::ssize(overlay_) && done > 0; ++index) {
    const int64_t at = overlay_offset_ + index - offset;
    if (at >= 0 && at < done) into[at] = overlay_[index];
  }
  return done;
}

std::string AudioBytes::text(int64_t offset, int64_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(offset, bytes));
  return bytes;
}

void AudioBytes::overlay(int64_t offset, std::string bytes) {
  overlay_offset_ = offset;
  overlay_ = std::move(bytes);
}

}  // namespace gaussmith
