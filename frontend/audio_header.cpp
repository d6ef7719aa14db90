#include "frontend/audio_header.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace gaussmith {
namespace {

/// Some writers count the header into the length of the samples.
constexpr int64_t kSlackBytes = 128;

int64_t number_in(std::string digits, bool big_endian, int bits_each = 8) {
  if (!big_endian) std::ranges::reverse(digits);
  int64_t number = 0;
  for (const char digit : digits) number = (number << bits_each) + static_cast<unsigned char>(digit);
  return number;
}

/// Walks RIFF or AIFF chunks to the one with the samples.
bool chunk_is_cut_off(AudioBytes& bytes, std::string_view name, bool big_endian) {
  constexpr int kMostChunks = 1000;
  // Programs that write to a pipe declare 0xFFFFFFFF, or something near 2^31.
  constexpr int64_t kPlaceholder = 0x7F000000;
  int64_t offset = 12;
  for (int chunk = 0; chunk < kMostChunks && offset + 8 <= bytes.size(); ++chunk) {
    const int64_t declared = number_in(bytes.text(offset + 4, 4), big_endian);
    if (bytes.text(offset, 4) == name) {
      if (declared == 0) bytes.overlay(offset + 4, "\xFF\xFF\xFF\xFF");
      return declared < kPlaceholder && declared > bytes.size() - (offset + 8) + kSlackBytes;
    }
    offset += 8 + declared + declared % 2;
  }
  return false;
}

HeaderFindings inspect_sphere(AudioBytes& bytes) {
  constexpr int64_t kHeaderBytes = 1024;
  const std::string header = bytes.text(0, kHeaderBytes);
  const auto field = [&](const std::string& name) {
    const size_t found = header.find(name + " -i ");
    return found == std::string::npos ? 0 : std::strtod(&header[found + name.size() + 4], nullptr);
  };
  const double declared = field("sample_count") * field("channel_count") * field("sample_n_bytes");
  return {.cut_off = declared > static_cast<double>(bytes.size() - kHeaderBytes + kSlackBytes),
          .shortened = header.find("shorten") != std::string::npos};
}

bool has_xing_frame(AudioBytes& bytes) {
  const int64_t tag_bytes = bytes.text(0, 3) == "ID3" ? 10 + number_in(bytes.text(6, 4), true, 7) : 0;
  const std::string frame = bytes.text(tag_bytes, 48);
  return frame.find("Xing") != std::string::npos || frame.find("Info") != std::string::npos;
}

}  // namespace

HeaderFindings inspect_header(AudioBytes& bytes) {
  const std::string magic = bytes.text(0, 4);
  if (magic == "RIFF" || magic == "RIFX")
    return {.cut_off = chunk_is_cut_off(bytes, "data", magic == "RIFX")};
  if (magic == "FORM") return {.cut_off = chunk_is_cut_off(bytes, "SSND", true)};
  if (magic == "NIST") return inspect_sphere(bytes);
  return {.counts_mp3_frames = has_xing_frame(bytes)};
}

}  // namespace gaussmith
