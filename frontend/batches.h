#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "frontend/audio.h"

namespace gaussmith {

/// Calls `use` in parallel with the index and the open recording of every utterance. Up to
/// `most_together` utterances of one file, and all of one command, share a recording.
/// Returns the message of each utterance's Error, or nothing.
std::vector<std::string> with_recordings(std::span<const Utterance> utterances, int most_together,
                                         const std::function<void(int, Recording&)>& use);

/// `message` starts with the name of the utterance's audio.
Problem audio_problem(const Utterance& utterance, std::string message);

}  // namespace gaussmith
