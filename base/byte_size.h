#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gaussmith {

/// The bytes in a size such as "500M", "1.5 GB" or "2gib", where K is 1024. Nothing if it has no unit.
std::optional<int64_t> parse_byte_size(std::string_view text);

}  // namespace gaussmith
