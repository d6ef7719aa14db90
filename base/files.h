#pragma once

#include <string>
#include <string_view>

namespace gaussmith {

/// The file's bytes. Throws an Error that names the file and the cause.
std::string read_file(const std::string& path);

/// Replaces `path` in one step, making its folder if need be. After a failure or a kill the old
/// file is still whole. Something that is not a plain file, such as /dev/stdout, is written in place.
/// Many small files that can be made again need not be `durable`, which waits for the disk.
void write_file(const std::string& path, std::string_view bytes, bool durable = true);

/// Throws a UsageError if `output` is the file `input`, by whatever name.
void refuse_to_overwrite(const std::string& input, const std::string& output);

}  // namespace gaussmith
