#include "base/byte_size.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

namespace gaussmith {

std::optional<int64_t> parse_byte_size(std::string_view text) {
  constexpr std::string_view kPrefixes = "KMGT";
  double number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit;
  for (const char letter : text.substr(end - text.data())) {
    if (letter != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  const size_t prefix = kPrefixes.find(unit[0]);
  if (failure != std::errc() || prefix == std::string_view::npos) return std::nullopt;
  if (unit.size() > 1 && unit.substr(1) != "B" && unit.substr(1) != "IB") return std::nullopt;
  const double bytes = std::ldexp(number, 10 * static_cast<int>(prefix + 1));
  return bytes >= 0 && bytes < 0x1p63 ? std::optional(static_cast<int64_t>(bytes)) : std::nullopt;
}

}  // namespace gaussmith
