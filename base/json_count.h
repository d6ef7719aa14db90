#pragma once

#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>

namespace gaussmith {

/// Handlers of the JSON library's own errors catch it too.
class NotACount : public nlohmann::json::exception {
 public:
  explicit NotACount(const std::string& what) : exception(0, what.c_str()) {}
};

/// A whole number from 0 to the most that `Count` holds. The library's own conversion checks neither.
template <typename Count = int, typename Json>
Count count_in(const Json& value) {
  constexpr uint64_t kMost = std::numeric_limits<Count>::max();
  if (!value.is_number_unsigned() || value.template get<uint64_t>() > kMost) {
    throw NotACount("a count is not a whole number from 0 to " + std::to_string(kMost));
  }
  return value.template get<Count>();
}

}  // namespace gaussmith
