#pragma once

#include <string>

#include "base/textgrid.h"

namespace gaussmith {

/// Praat's long or short text form. Throws an Error with file, line and cause.
TextGrid read_textgrid(const std::string& path);

}  // namespace gaussmith
