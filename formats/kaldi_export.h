#pragma once

#include "formats/export.h"

namespace gaussmith {

/// A model folder as Kaldi's training scripts leave one, with its lang/ folder inside.
/// The command decodes at `language_weight`.
Export export_kaldi(const Model& model, const std::string& folder, double language_weight);

}  // namespace gaussmith
