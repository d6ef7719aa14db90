#pragma once

#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace gaussmith {

inline std::vector<std::string> blank_separated(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace gaussmith
