#pragma once

#include <string>
#include <string_view>

#include "tcosim/app/files/overwrite_guard.hpp"

namespace tcosim::app {

/// A kind of output that carries its own checksum, so that any edit shows wherever the file is moved. The
/// file starts with a mark that names the command, and then has the digest of all its other content:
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
  /// For a mark that ends after a member of an object.
  static ChecksummedFormat json(std::string mark) { return {std::move(mark), R"(,"checksum":")", "\""}; }

  /// Adds the checksum to a text that starts with the mark.
  std::string with_checksum(std::string text) const;
  /// As `OutputFile::judge`.
  Provenance operator()(const std::filesystem::path& path) const;

 private:
  ChecksummedFormat(std::string mark, std::string_view before, std::string_view after)
      : mark_(std::move(mark)), before_(before), after_(after) {}

  std::string checksum_of(std::string_view text) const;

  std::string mark_;
  /// What surrounds the digest.
  std::string_view before_;
  std::string_view after_;
};

}  // namespace tcosim::app
