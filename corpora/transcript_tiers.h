#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/textgrid.h"

namespace gaussmith {

struct TranscriptTier {
  std::string name;
  std::optional<std::string> speaker;  ///< Absent where the name says only what the tier holds.
  std::vector<TextGrid::Interval> utterances;
};

/// The tiers that hold what was said, told from annotations by their names.
std::vector<TranscriptTier> transcript_tiers(TextGrid grid);

}  // namespace gaussmith
