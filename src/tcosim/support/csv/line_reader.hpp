#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "tcosim/support/base/text.hpp"

namespace tcosim::inline support {

/// Reads a file of any size line by line, holding a few MiB of it. The text is decoded as by `read_file`.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  /// About the first MiB of the text, for detecting the format. It is valid until the first `next`.
  std::string_view start() const { return text_; }

  /// The next line without its line end, valid until the next call. Throws at a line of over 4 MiB.
  std::optional<std::string_view> next();
  /// The number of the line that `next` last gave, from 1.
  int line() const { return line_; }

 private:
  std::string read_bytes(std::size_t count);
  /// Appends the next block to `text_`; false at the end of the file.
  bool read_block();

  std::string name_;
  std::ifstream stream_;
  /// The byte-order mark of a file in UTF-16, with which each block is decoded.
  std::optional<std::string> mark_;
  std::string text_;
  std::size_t position_ = 0;
  int line_ = 0;
};

/// Counts a file's line feeds without decoding it, and stops soon after `most`. A pipe, which cannot be read
/// twice, counts as 0.
std::size_t count_lines(const std::filesystem::path& path, std::size_t most);

}  // namespace tcosim::inline support
