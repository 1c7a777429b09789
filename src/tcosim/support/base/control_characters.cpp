#include "tcosim/support/base/control_characters.hpp"

#include <algorithm>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace tcosim::inline support {
namespace {

/// Stands for a byte that is not UTF-8. A terminal may read such a byte as a C1 control.
constexpr char32_t stray_byte = 0x110000;

/// Removes the first character from text that is not empty.
char32_t take_character(std::string_view& text) {
  auto next = text.begin();
  const char32_t code = boost::locale::utf::utf_traits<char>::decode(next, text.end());
  text.remove_prefix(code < stray_byte ? next - text.begin() : 1);
  return std::min(code, stray_byte);
}

bool is_unsafe(char32_t code, TextUse use) {
  if (code == '\n' || code == '\t') return use == TextUse::Line;
  if (code == stray_byte || code == 0x061C || code == 0x200E || code == 0x200F) return use != TextUse::Data;
  // The last two ranges hold the line and paragraph separators, and the embeddings, overrides and isolates.
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x206F);
}

/// White space, and characters of no width.
bool is_blank(char32_t code) {
  return code <= ' ' || (code >= 0x2000 && code <= 0x200F) ||
         std::u32string_view(U"\u00A0\u061C\u1680\u202F\u205F\u2060\u3000\uFEFF").find(code) !=
             std::u32string_view::npos;
}

template <class Spell>
std::string replace_unsafe(std::string_view text, TextUse use, Spell spell) {
  std::string result;
  result.reserve(text.size());
  while (true) {
    // Nearly all text is printable ASCII, which is copied in runs.
    const std::size_t plain =
        std::ranges::find_if(text, [](char byte) { return byte < ' ' || byte > '~'; }) - text.begin();
    result += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return result;
    const std::string_view before = text;
    const char32_t code = take_character(text);
    is_unsafe(code, use) ? result.append(spell(code)) : result.append(before, 0, before.size() - text.size());
  }
}

}  // namespace

std::string without_controls(std::string_view text, TextUse use) {
  return replace_unsafe(text, use, [](char32_t /*code*/) { return "?"; });
}

std::string escape_controls(std::string_view document) {
  return replace_unsafe(document, TextUse::Lines, [](char32_t code) {
    return fmt::format("\\u{:04x}", code == stray_byte ? 0xFFFDU : static_cast<unsigned>(code));
  });
}

bool is_formula(std::string_view cell) {
  while (!cell.empty()) {
    const char32_t first = take_character(cell);
    if (first >= '0' && first <= '9') return false;
    if (is_blank(first)) continue;
    if (first == '+' || first == '-') return cell.find_first_not_of("0123456789.") != std::string_view::npos;
    return std::u32string_view(U"=@\uFF1D\uFF0B\uFF0D\uFF20").find(first) != std::u32string_view::npos;
  }
  return false;
}

}  // namespace tcosim::inline support
