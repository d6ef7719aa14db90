#pragma once

#include <vector>

#include "recipes/training.h"

namespace gaussmith {

/// By utterance of the whole corpus, how far a frame's log-likelihood falls short of what is usual in
/// its aligned state; NaN where there is no alignment. It is rougher than a Confidence, but costs only
/// one search. Every rank calls it and gets them all.
std::vector<double> transcript_misfits(const Training& training);

}  // namespace gaussmith
