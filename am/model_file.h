#pragma once

#include <string>

#include "am/model.h"

namespace gaussmith {

inline constexpr int kModelFormatVersion = 1;
inline constexpr const char* kModelFileName = "model.safetensors";

/// The bytes of a model file; docs/model-format.md describes them.
std::string serialise_model(const Model& model);
/// `name` is what errors call the file.
Model parse_model(std::string bytes, const std::string& name);

/// `path` is the file or its folder. A damaged file, or one of a later version, is an Error.
Model load_model(const std::string& path);

}  // namespace gaussmith
