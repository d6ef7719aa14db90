#pragma once

#include <optional>
#include <vector>

#include "base/front_end.h"
#include "base/matrix.h"

namespace gaussmith {

/// Editors and noise gates leave stretches of exact zeros, whose cepstra lie so far from all sound that
/// any phone might claim them. This overwrites them with the utterance's own quietest frames.
/// Returns which frames it overwrote, or nothing if the utterance has no sound at all.
std::optional<std::vector<bool>> fill_digital_silence(Matrix& cepstra, const FrontEnd& front_end);

}  // namespace gaussmith
