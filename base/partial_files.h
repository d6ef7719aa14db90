#pragma once

#include <filesystem>

namespace gaussmith {

/// Where this thread writes a file of `folder` before it gets its name.
std::filesystem::path partial_file_in(const std::filesystem::path& folder);

/// Removes those that killed runs left. No other run may be writing to the folder.
void remove_partial_files(const std::filesystem::path& folder);

}  // namespace gaussmith
