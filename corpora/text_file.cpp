#include "corpora/text_file.h"

#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace gaussmith {
namespace {

constexpr UChar32 kByteOrderMark = 0xFEFF;

std::string read_bounded(const std::string& path, int64_t most_bytes) {
  const auto too_large = [&] { return Error("{}: larger than the limit of {} MiB", path, most_bytes >> 20); };
  std::error_code unknown;
  const uintmax_t size = std::filesystem::file_size(path, unknown);
  if (!unknown && size > most_bytes) throw too_large();

  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw Error("{}: cannot open: {}", path, std::generic_category().message(errno));
  std::string bytes;
  if (!unknown) bytes.reserve(size);
  std::array<char, 1 << 16> block;
  for (int count = 0; (count = gzread(file.get(), block.data(), block.size())) > 0;) {
    bytes.append(block.data(), count);
    if (std::ssize(bytes) > most_bytes) throw too_large();
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw Error("{}: cannot read: {}", path, std::generic_category().message(errno));
  if (status != Z_OK) throw Error("{}: the gzip data is damaged or cut off", path);
  return bytes;
}

std::string decoded_by_signature(std::string bytes) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t mark = 0;
  const auto size = static_cast<int32_t>(bytes.size());
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  const std::string_view name = encoding == nullptr ? "" : encoding;
  if (name == "UTF-8") return std::move(bytes.erase(0, mark));
  // ICU also knows signatures that no editor writes, and its decoder for one of them, SCSU, can loop forever.
  if (!name.starts_with("UTF-16") && !name.starts_with("UTF-32")) return bytes;
  std::string text;
  icu::UnicodeString(bytes.data() + mark, size - mark, encoding).toUTF8String(text);
  return text;
}

void unify_line_ends(std::string& text) {
  size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (size_t at = kept; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
}

/// Steps over one character, which is negative if its bytes are not UTF-8.
UChar32 step(std::string_view text, size_t& at) {
  UChar32 character = 0;
  U8_NEXT(text.data(), at, text.size(), character);
  return character;
}

bool is_blank(UChar32 character) {
  if (character < 0x80) return character >= 0 && character <= ' ';
  return character == kByteOrderMark || u_isUWhiteSpace(character) != 0;
}

/// Where the run of blanks, or of other characters, that starts the text ends.
size_t run_length(std::string_view text, bool blank) {
  size_t end = 0;
  for (size_t at = 0; at < text.size() && is_blank(step(text, at)) == blank;) end = at;
  return end;
}

}  // namespace

std::string read_text(const std::string& path, int64_t most_bytes) {
  std::string text = decoded_by_signature(read_bounded(path, most_bytes));
  unify_line_ends(text);
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    if (step(text, at) > 0) continue;
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, start), '\n');
    throw Error("{}:{}: not UTF-8 text{}; save the file as UTF-8", path, line,
                text[start] == 0 ? " (it has a NUL byte)" : "");
  }
  return text;
}

Problem problem_from(const Error& error, const std::string& file) {
  Problem problem{{file}};
  std::string_view message = error.what();
  if (message.starts_with(file + ":")) {
    message.remove_prefix(file.size() + 1);
    const char* end =
        std::from_chars(message.data(), message.data() + message.size(), problem.where.line).ptr;
    if (problem.where.line > 0) message.remove_prefix(end + 1 - message.data());
  }
  problem.message = trimmed(message);
  return problem;
}

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = trimmed(text.substr(0, end));
    if (!line.empty()) lines.push_back({line, number});
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(run_length(text, true));
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && U8_IS_TRAIL(text[last])) --last;
    if (size_t at = last; !is_blank(step(text, at))) break;
    text = text.substr(0, last);
  }
  return text;
}

std::pair<std::string_view, std::string_view> split_first(std::string_view text) {
  text.remove_prefix(run_length(text, true));
  const size_t length = run_length(text, false);
  return {text.substr(0, length), trimmed(text.substr(length))};
}

std::vector<std::string_view> fields_of(std::string_view text) {
  std::vector<std::string_view> fields;
  for (text.remove_prefix(run_length(text, true)); !text.empty();
       text.remove_prefix(run_length(text, true))) {
    fields.push_back(text.substr(0, run_length(text, false)));
    text.remove_prefix(fields.back().size());
  }
  return fields;
}

std::optional<double> number_in(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::string with_point;
  if (const size_t comma = text.find(','); comma != std::string_view::npos) {
    with_point = text;
    with_point[comma] = '.';
    text = with_point;
  }
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kMostBytes = 60;
  size_t end = std::min(text.find('\n'), std::min(text.size(), kMostBytes));
  while (end > 0 && end < text.size() && U8_IS_TRAIL(text[end])) --end;
  return fmt::format("\"{}{}\"", text.substr(0, end), end < text.size() ? "..." : "");
}

}  // namespace gaussmith
