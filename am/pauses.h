#pragma once

#include <span>
#include <vector>

namespace gaussmith {

/// The energy that lies `share` of the way from the softest tenth of `energies` to the loudest.
float quiet_threshold(std::span<const float> energies, float share);

/// Keeps the runs of quiet frames that last `shortest` frames or more, or touch either end.
std::vector<bool> pauses_among(std::vector<bool> quiet, int shortest);

}  // namespace gaussmith
