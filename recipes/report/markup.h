#pragma once

#include <string>
#include <string_view>

#include "base/matrix.h"

namespace gaussmith {

/// Text that stays text in an element or in a quoted attribute.
std::string html_text(std::string_view text);

/// A data: address of a PNG that shows [time, frequency] decibels, loud as dark and low at the bottom.
std::string spectrogram_address(const Matrix& decibels);

}  // namespace gaussmith
