#include "frontend/batches.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/parallel.h"

namespace gaussmith {
namespace {

/// Segments that share one opening of their file: enough to pay for it, and few enough to share out.
constexpr int64_t kSegmentsTogether = 16;

/// Each batch is in order of time, so that its file is read forwards.
std::vector<std::vector<int>> batches_of(std::span<const Utterance> utterances, int64_t most_together) {
  std::vector<int> order(utterances.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](int index) { return std::tie(utterances[index].audio, utterances[index].start); });
  std::vector<std::vector<int>> batches;
  for (const int index : order) {
    const Utterance& utterance = utterances[index];
    const bool joins = !batches.empty() && utterances[batches.back().front()].audio == utterance.audio &&
                       (utterance.audio_is_command || std::ssize(batches.back()) < most_together);
    if (!joins) batches.emplace_back();
    batches.back().push_back(index);
  }
  return batches;
}

}  // namespace

std::vector<std::string> with_recordings(std::span<const Utterance> utterances,
                                         std::span<const AudioInfo> surveyed,
                                         const std::function<void(int, Recording&)>& use) {
  const std::vector<std::vector<int>> batches =
      batches_of(utterances, surveyed.empty() ? std::ssize(utterances) : kSegmentsTogether);
  std::vector<std::string> failures(utterances.size());
  parallel_for(std::ssize(batches), [&](int64_t batch) {
    try {
      const int first = batches[batch].front();
      Recording recording(utterances[first], surveyed.empty() ? 0 : surveyed[first].recording_seconds);
      for (const int index : batches[batch]) {
        try {
          use(index, recording);
        } catch (const Error& error) {
          failures[index] = error.what();
        }
      }
    } catch (const Error& error) {
      for (const int index : batches[batch]) failures[index] = error.what();
    }
  });
  return failures;
}

Problem audio_problem(const Utterance& utterance, std::string message) {
  if (!utterance.origin.file.empty() && utterance.origin.file != utterance.audio) {
    return {utterance.origin, std::move(message), utterance.id};
  }
  const std::string name = utterance.audio + ": ";
  if (message.starts_with(name)) message.erase(0, name.size());
  return {{utterance.audio}, std::move(message), utterance.id};
}

}  // namespace gaussmith
