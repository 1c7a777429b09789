#pragma once

#include <string>
#include <string_view>

#include "tcosim/app/files/overwrite_guard.hpp"

namespace tcosim::app {

/// An output format that embeds its own checksum, so that edits are detected even if the file is moved. The
/// file starts with a mark that names the command, followed by the digest of all its other content:
///
///     # Exported by `tcosim export`.
///     # Checksum, by which tcosim notices edits: 5f0c...
class ChecksummedFormat {
 public:
  static ChecksummedFormat yaml(std::string mark) {
    return {std::move(mark), "# Checksum, by which tcosim notices edits: ", "\n"};
  }
  /// HTML and SVG.
  static ChecksummedFormat markup(std::string mark) { return {std::move(mark), "<!-- Checksum: ", " -->\n"}; }
  /// For JSON whose mark ends just after a member of an object.
  static ChecksummedFormat json(std::string mark) { return {std::move(mark), R"(,"checksum":")", "\""}; }

  /// Adds the checksum to a text that starts with the mark.
  std::string with_checksum(std::string text) const;
  /// Classifies an existing file, so that a format can serve as an `OutputFile::judge`.
  Provenance operator()(const std::filesystem::path& path) const;

 private:
  ChecksummedFormat(std::string mark, std::string_view before, std::string_view after)
      : mark_(std::move(mark)), before_(before), after_(after) {}

  std::string checksum_of(std::string_view text) const;

  std::string mark_;
  /// The text before and after the digest.
  std::string_view before_;
  std::string_view after_;
};

}  // namespace tcosim::app
