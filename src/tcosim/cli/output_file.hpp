#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

namespace tcosim {

/// The first bytes of a file; empty if it cannot be read.
std::string opening_of(const std::filesystem::path& path);

/// With its parents, for `--out`. Throws if results cannot go there.
void make_folder(const std::filesystem::path& path);

/// Throws unless a file can go there: in a writable folder, over nothing or over one that starts with `mark`.
void check_replaceable(const std::filesystem::path& path, std::string_view mark, const std::string& flag);

/// Writes all of the text or none of it.
void replace_file(const std::filesystem::path& path, const std::string& text);
void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace tcosim
