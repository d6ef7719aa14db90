#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "frontend/audio.h"

namespace gaussmith {

/// Calls `use` in parallel with the index and the open recording of every utterance. Utterances of
/// the same audio share a recording. `surveyed` is empty during the survey itself.
/// Returns the message of each utterance's Error, or nothing.
std::vector<std::string> with_recordings(std::span<const Utterance> utterances,
                                         std::span<const AudioInfo> surveyed,
                                         const std::function<void(int, Recording&)>& use);

/// `message` starts with the name of the utterance's audio.
Problem audio_problem(const Utterance& utterance, std::string message);

}  // namespace gaussmith
