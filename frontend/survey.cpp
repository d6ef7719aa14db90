#include <algorithm>
#include <map>

#include "base/profile.h"
#include "base/progress.h"
#include "frontend/batches.h"
#include "frontend/extraction.h"
#include "frontend/spectral_plan.h"

namespace gaussmith {
namespace {

/// Speech holds little above 8 kHz that helps to recognise it.
constexpr int kHighestFittedRate = 16'000;
/// So much of the audio may lack the top of the model's band.
constexpr double kNarrowShare = 0.05;

}  // namespace

int common_sample_rate(const std::vector<AudioInfo>& audio) {
  std::map<int, double> seconds_at;
  double total = 0;
  for (const AudioInfo& info : audio) {
    seconds_at[info.sample_rate] += info.seconds;
    total += info.seconds;
  }
  double so_far = 0;
  for (const auto& [rate, seconds] : seconds_at) {
    so_far += seconds;
    if (so_far > kNarrowShare * total) return rate;
  }
  return kHighestFittedRate;
}

std::vector<AudioInfo> survey_audio(Corpus& corpus) {
  const Timed timed("survey");
  Progress progress("checking audio", std::ssize(corpus.utterances));
  std::vector<AudioInfo> probed(corpus.utterances.size());
  const std::vector<std::string> failures =
      with_recordings(corpus.utterances, {}, [&](int index, Recording& recording) {
        progress.advance();
        probed[index] = recording.probe(corpus.utterances[index]);
      });

  std::vector<Utterance> usable;
  std::vector<AudioInfo> audio;
  for (size_t index = 0; index < failures.size(); ++index) {
    if (failures[index].empty()) {
      usable.push_back(std::move(corpus.utterances[index]));
      audio.push_back(probed[index]);
    } else {
      corpus.problems.push_back(audio_problem(corpus.utterances[index], failures[index]));
    }
  }
  corpus.utterances = std::move(usable);
  return audio;
}

FrontEnd fit_front_end(FrontEnd front_end, const std::vector<AudioInfo>& audio) {
  if (front_end.sample_rate == 0) {
    front_end.sample_rate = std::min(common_sample_rate(audio), kHighestFittedRate);
    front_end.high_hz = std::min(front_end.high_hz, front_end.sample_rate / 2.0);
  }
  spectral_plan(front_end);
  return front_end;
}

}  // namespace gaussmith
