#include "kernels/cpu/shard_store.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <system_error>

#include "base/error.h"

namespace gaussmith::cpu {
namespace {

constexpr int64_t kFloatBytes = sizeof(float);

/// Straight from the system, so that a freed shard leaves the process at once.
std::shared_ptr<float> fresh_pages(int64_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, bytes, MADV_HUGEPAGE);  // A mixture's rows lie all over the shard.
  return {static_cast<float*>(pages), [bytes](float* values) { munmap(values, bytes); }};
}

[[noreturn]] void fail_to_spill(const MemoryBudget& budget, int cause) {
  throw Error("{}: cannot keep the features that exceed --memory there: {}", budget.spill_folder(),
              std::generic_category().message(cause));
}

}  // namespace

bool MemoryBudget::take(int64_t bytes) {
  if ((used_ += bytes) <= limit_ || limit_ == 0) return true;
  give_back(bytes);
  return false;
}

std::string MemoryBudget::spill_folder() const {
  return folder_.empty() ? std::filesystem::temp_directory_path().string() : folder_;
}

ShardStore::~ShardStore() {
  budget_.give_back(resident_bytes_);
  if (file_ >= 0) close(file_);
}

void ShardStore::append(int64_t count, const std::function<void(float* values)>& fill) {
  const int64_t bytes = (count + kSlack) * kFloatBytes;
  const std::shared_ptr<float> values = fresh_pages(bytes);
  fill(values.get());
  if (count == 0 || budget_.take(count * kFloatBytes)) {
    resident_bytes_ += count * kFloatBytes;
    entries_.push_back({values});
  } else {
    entries_.push_back({nullptr, file_bytes_});
    spill(values.get(), bytes);
  }
}

void ShardStore::spill(const float* values, int64_t bytes) {
  if (file_ < 0) {
    std::string path = budget_.spill_folder() + "/.gaussmith-features-XXXXXX";
    file_ = mkstemp(path.data());
    if (file_ < 0) fail_to_spill(budget_, errno);
    unlink(path.c_str());
  }
  // Not through a mapping, where a full disk would be a signal.
  for (int64_t done = 0; done < bytes;) {
    const ssize_t written = write(file_, reinterpret_cast<const char*>(values) + done, bytes - done);
    if (written < 0) fail_to_spill(budget_, errno);
    done += written;
  }
  file_bytes_ += bytes;
}

Pinned ShardStore::pin(int shard, int64_t first, int64_t count) const {
  const Entry& entry = entries_[shard];
  if (entry.values) return {entry.values, entry.values.get() + first};

  const int64_t offset = entry.file_offset + first * kFloatBytes;
  const int64_t lead = offset % sysconf(_SC_PAGESIZE);
  const int64_t bytes = lead + (count + kSlack) * kFloatBytes;
  void* pages = mmap(nullptr, bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, file_, offset - lead);
  if (pages == MAP_FAILED) fail_to_spill(budget_, errno);
  return {static_cast<const float*>(pages) + lead / kFloatBytes,
          [pages, bytes](const float* /*values*/) { munmap(pages, bytes); }};
}

}  // namespace gaussmith::cpu
