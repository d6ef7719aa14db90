#include "frontend/audio_header.h"

#include <algorithm>
#include <array>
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

/// For headers with a length at a fixed place. Writers to a pipe leave 0 there, or nearly the largest number.
bool declares_more(AudioBytes& bytes, int64_t offset, int width, bool big_endian) {
  const int64_t declared = number_in(bytes.text(offset, width), big_endian);
  return declared > bytes.size() + kSlackBytes && declared < int64_t{0x7F} << (8 * (width - 1));
}

int64_t id3_tag_bytes(AudioBytes& bytes) {
  return bytes.text(0, 3) == "ID3" ? 10 + number_in(bytes.text(6, 4), true, 7) : 0;
}

bool has_xing_frame(AudioBytes& bytes) {
  const std::string frame = bytes.text(id3_tag_bytes(bytes), 48);
  return frame.find("Xing") != std::string::npos || frame.find("Info") != std::string::npos;
}

/// 0 unless `header` opens a Layer III frame that states its bit rate.
int64_t mp3_frame_bytes(int64_t header) {
  constexpr std::array<int, 16> kMpeg1Kilobits{0,   32,  40,  48,  56,  64,  80, 96,
                                               112, 128, 160, 192, 224, 256, 320};
  constexpr std::array<int, 16> kMpeg2Kilobits{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160};
  constexpr std::array<int, 4> kMpeg1Rates{44100, 48000, 32000};
  constexpr std::array<int, 4> kRateDivisors{4, 0, 2, 1};  // MPEG 2.5, none, 2 and 1.
  const int divisor = kRateDivisors[header >> 19 & 3];
  const int kilobits = (divisor == 1 ? kMpeg1Kilobits : kMpeg2Kilobits)[header >> 12 & 15];
  const int rate = kMpeg1Rates[header >> 10 & 3];
  if ((header & 0xFFE60000) != 0xFFE20000 || divisor == 0 || kilobits == 0 || rate == 0) return 0;
  const int samples = divisor == 1 ? 1152 : 576;
  return samples / 8 * kilobits * 1000 / (rate / divisor) + (header >> 9 & 1);
}

}  // namespace

HeaderFindings inspect_header(AudioBytes& bytes) {
  const std::string magic = bytes.text(0, 4);
  if (magic == "RIFF" || magic == "RIFX")
    return {.cut_off = chunk_is_cut_off(bytes, "data", magic == "RIFX")};
  if (magic == "FORM") return {.cut_off = chunk_is_cut_off(bytes, "SSND", true)};
  if (magic == "NIST") return inspect_sphere(bytes);
  if (magic == "RF64") return {.cut_off = declares_more(bytes, 28, 8, false)};
  if (magic == "riff") return {.cut_off = declares_more(bytes, 16, 8, false)};  // Wave64.
  if (magic == ".snd") return {.cut_off = declares_more(bytes, 8, 4, true)};
  return {.counts_mp3_frames = has_xing_frame(bytes)};
}

Ending ending_of_ogg(AudioBytes& bytes) {
  constexpr size_t kFixedBytes = 27;  // The last counts the segments, whose sizes follow.
  constexpr int64_t kLongestPageBytes = kFixedBytes + 255 + size_t{255} * 255;
  constexpr std::string_view kCapture("OggS\0", 5);
  constexpr int kLastPageFlag = 4;
  constexpr int64_t kTailBytes = kLongestPageBytes + kCapture.size();
  const std::string tail = bytes.text(std::max<int64_t>(0, bytes.size() - kTailBytes), kTailBytes);
  const size_t start = tail.rfind(kCapture);
  if (start == std::string::npos) return Ending::kUnmarked;
  const std::string_view page = std::string_view(tail).substr(start);
  if (page.size() < kFixedBytes) return Ending::kBrokenOff;
  const size_t segments = static_cast<unsigned char>(page[kFixedBytes - 1]);
  size_t declared = kFixedBytes + segments;
  for (const char size : page.substr(kFixedBytes, segments)) declared += static_cast<unsigned char>(size);
  // Taggers may append to a whole stream.
  if ((page[kCapture.size()] & kLastPageFlag) != 0 && declared <= page.size()) return Ending::kWhole;
  return declared == page.size() ? Ending::kUnmarked : Ending::kBrokenOff;
}

Ending ending_of_mp3(AudioBytes& bytes) {
  int64_t offset = id3_tag_bytes(bytes);
  while (const int64_t size = mp3_frame_bytes(number_in(bytes.text(offset, 4), true))) offset += size;
  return offset > bytes.size() ? Ending::kBrokenOff : Ending::kWhole;
}

}  // namespace gaussmith
