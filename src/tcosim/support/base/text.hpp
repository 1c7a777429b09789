#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tcosim/support/base/input_path.hpp"

namespace tcosim::inline support {

/// A file's text in UTF-8, with the name that messages use for it.
struct SourceFile {
  std::string name;
  std::string text;
  /// The folder against which its relative paths resolve; empty for the working folder.
  InputPath folder;
  bool embedded = false;
};

/// Reads UTF-8, or UTF-16 with a byte-order mark. Line ends become LF and no-break spaces plain ones.
SourceFile read_file(const InputPath& input, std::size_t most_mebibytes = 1);

/// Like `read_file`, for bytes that are already in memory.
SourceFile source_from(const std::string& name, std::string text, std::size_t most_mebibytes = 1);

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

/// Replaces control characters, so that users' text cannot inject terminal commands.
std::string printable(std::string_view text);

/// One word for a POSIX shell, in quotes if it needs them.
std::string shell_word(std::string_view text);

/// 1234567.8 as "1,234,568".
std::string with_commas(double value);

}  // namespace tcosim::inline support
