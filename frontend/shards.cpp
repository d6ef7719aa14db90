#include "frontend/shards.h"

#include <algorithm>
#include <cmath>

namespace gaussmith {
namespace {

/// Few enough to keep a small corpus's shards efficient, and divisible among 2, 3, 4, 6 or 8 ranks.
constexpr double kPreferredShards = 24;
constexpr double kFewestShardFrames = 4'000;
constexpr double kMostShardFrames = 100'000;

/// Which of `parts` equal parts of the corpus holds the middle of utterances `first` up to `end`.
int part_holding(const std::vector<double>& frames_before, int first, int end, int parts) {
  const double middle = (frames_before[first] + frames_before[end]) / 2;
  return static_cast<int>(middle / frames_before.back() * parts);
}

}  // namespace

std::vector<int> shard_starts(const std::vector<AudioInfo>& audio, const FrontEnd& front_end, int rank,
                              int ranks) {
  const int utterances = static_cast<int>(audio.size());
  std::vector<double> frames_before{0};
  for (const AudioInfo& info : audio) {
    frames_before.push_back(frames_before.back() +
                            std::max(1.0, info.seconds * 1000 / front_end.frame_shift_ms));
  }
  const double total = frames_before.back();
  const double size = std::clamp(total / kPreferredShards, kFewestShardFrames, kMostShardFrames);
  const int shards = std::max(1, static_cast<int>(std::lround(total / size)));

  std::vector<int> starts{0};
  int first = 0;
  for (int end = 1; end <= utterances; ++end) {
    if (end < utterances && part_holding(frames_before, end, end + 1, shards) ==
                                part_holding(frames_before, first, first + 1, shards)) {
      continue;
    }
    // A lone shard goes to rank 0, like any other first shard.
    const int owner = first == 0 ? 0 : part_holding(frames_before, first, end, ranks);
    if (owner < rank) starts[0] = end;
    if (owner == rank) starts.push_back(end);
    first = end;
  }
  return starts;
}

}  // namespace gaussmith
