#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <string>

namespace gaussmith {

template <typename T>
void append_words(std::string& bytes, std::span<const T> values, std::endian order = std::endian::little) {
  size_t at = bytes.size();
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  if (order == std::endian::native) return;
  for (; at < bytes.size(); at += sizeof(T)) std::reverse(&bytes[at], &bytes[at] + sizeof(T));
}

template <typename T>
void append_word(std::string& bytes, T value, std::endian order = std::endian::little) {
  append_words(bytes, std::span<const T>(&value, 1), order);
}

}  // namespace gaussmith
