#pragma once

#include <vector>

#include "base/front_end.h"
#include "frontend/audio.h"

namespace gaussmith {

/// The first utterance of each of a rank's shards, and then the end of its last. The cuts depend
/// only on the durations; ranks get consecutive runs of shards with about as many frames in each.
std::vector<int> shard_starts(const std::vector<AudioInfo>& audio, const FrontEnd& front_end, int rank,
                              int ranks);

}  // namespace gaussmith
