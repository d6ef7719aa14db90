#include "base/profile.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <optional>

namespace gaussmith {
namespace {

struct Recorder {
  std::vector<ProfileEntry> entries;
  std::string stage;
  int running = -1;
  std::chrono::steady_clock::time_point wall;
  std::clock_t cpu = 0;

  void switch_to(int entry) {
    const auto wall_now = std::chrono::steady_clock::now();
    const std::clock_t cpu_now = std::clock();
    if (running >= 0) {
      entries[running].seconds += std::chrono::duration<double>(wall_now - wall).count();
      entries[running].cpu_seconds += static_cast<double>(cpu_now - cpu) / CLOCKS_PER_SEC;
    }
    running = entry;
    wall = wall_now;
    cpu = cpu_now;
  }
};

thread_local std::optional<Recorder> recorder;

}  // namespace

void start_profile() { recorder = Recorder{}; }

void enter_profile_stage(std::string_view stage) {
  if (recorder) recorder->stage = stage;
}

std::vector<ProfileEntry> profile_entries() {
  if (!recorder) return {};
  recorder->switch_to(recorder->running);
  return recorder->entries;
}

Timed::Timed(std::string_view activity) {
  if (!recorder) return;
  std::vector<ProfileEntry>& entries = recorder->entries;
  const auto found = std::ranges::find_if(entries, [&](const ProfileEntry& entry) {
    return entry.stage == recorder->stage && entry.activity == activity;
  });
  entry_ = static_cast<int>(found - entries.begin());
  if (found == entries.end()) entries.push_back({recorder->stage, std::string(activity)});
  ++entries[entry_].calls;
  outer_entry_ = recorder->running;
  recorder->switch_to(entry_);
}

Timed::~Timed() {
  if (entry_ >= 0) recorder->switch_to(outer_entry_);
}

void Timed::add_work(double flops, double bytes) const {
  if (entry_ < 0) return;
  recorder->entries[entry_].flops += flops;
  recorder->entries[entry_].bytes += bytes;
}

}  // namespace gaussmith
