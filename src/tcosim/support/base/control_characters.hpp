#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Sanitises users' text for display. Control characters (C0, DEL and C1) can inject terminal commands, and
// Unicode's bidirectional controls can reorder the numbers beside a name.

namespace tcosim::inline support {

enum class TextUse : std::uint8_t {
  /// One line for a terminal.
  Line,
  /// Text for a terminal, which keeps its line feeds and tabs.
  Lines,
  /// Text for another program. It also keeps what real data has: the direction marks of Hebrew and Arabic,
  /// and the bytes of encodings other than UTF-8.
  Data
};

/// Replaces each character that is unsafe for that use with '?'.
std::string without_controls(std::string_view text, TextUse use);

/// For a JSON or YAML document whose strings are in double quotes: writes each unsafe character as `\uXXXX`,
/// so the document keeps its meaning. Line feeds and tabs stay.
std::string escape_controls(std::string_view document);

/// Whether a spreadsheet may run this cell as a formula. Spreadsheets skip leading white space, and some take
/// full-width signs for `=+-@`. A plain signed number is no formula.
bool is_formula(std::string_view cell);

}  // namespace tcosim::inline support
