#include "base/partial_files.h"

#include <unistd.h>

#include <string>

namespace gaussmith {
namespace {

constexpr std::string_view kPartialPrefix = ".partial-";

bool is_partial_name(std::string_view name) {
  return name.starts_with(kPartialPrefix) && name.size() > kPartialPrefix.size() &&
         name.find_first_not_of("0123456789", kPartialPrefix.size()) == std::string_view::npos;
}

}  // namespace

std::filesystem::path partial_file_in(const std::filesystem::path& folder) {
  return folder / (std::string(kPartialPrefix) + std::to_string(gettid()));
}

void remove_partial_files(const std::filesystem::path& folder) {
  std::error_code harmless;
  for (const auto& entry : std::filesystem::directory_iterator(folder, harmless)) {
    if (is_partial_name(entry.path().filename().native())) std::filesystem::remove(entry, harmless);
  }
}

}  // namespace gaussmith
