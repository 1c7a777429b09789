#include "tcosim/support/base/text.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>

#include <fmt/format.h>
#include <iconv.h>

#include "tcosim/support/base/control_characters.hpp"
#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/file_kind.hpp"

namespace tcosim::inline support {
namespace {

std::string from_utf16(std::string bytes, const Location& where) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) throw InputError(where, "the file starts as UTF-16, but is damaged", "save it as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

SourceFile read_file(const InputPath& input, std::size_t most_mebibytes) {
  const std::filesystem::path& path = input.path;
  const Location where{path.string()};
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw InputError(where, "this is a folder, not a file");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(where, "cannot open the file");
  input.notice_read();
  // A pipe has no size.
  const std::uintmax_t size = std::filesystem::file_size(path, ignored);
  std::string text(std::min<std::uintmax_t>(size > 0 ? size : UINTMAX_MAX, most_mebibytes << 20) + 1, '\0');
  stream.read(text.data(), std::ssize(text));
  text.resize(stream.gcount());
  SourceFile file = source_from(where.file, std::move(text), most_mebibytes);
  file.folder = input.folder();
  return file;
}

SourceFile source_from(const std::string& name, std::string text, std::size_t most_mebibytes) {
  const Location where{name};
  if (const std::optional<FileKind> kind = sniff(text); kind && !is_text(*kind))
    throw InputError(where, fmt::format("this appears to be {}", name_of(*kind)), advice_on(*kind));
  if (text.size() > most_mebibytes << 20)
    throw InputError(where, fmt::format("the file is over the limit of {} MiB", most_mebibytes));

  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(text, where);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos)
    throw InputError(where, "this is a binary file, or UTF-16 without a byte-order mark", "save it as UTF-8");
  text = replace_all(replace_all(text, "\r\n", "\n"), "\xC2\xA0", " ");
  std::ranges::replace(text, '\r', '\n');
  return {name, text};
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  return result;
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\n") - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.emplace_back(trim(text.substr(0, at)));
    text.remove_prefix(at + 1);
  }
  parts.emplace_back(trim(text));
  return parts;
}

std::string printable(std::string_view text) { return without_controls(text, TextUse::Line); }

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./=,:").find(letter) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string with_commas(double value) {
  std::string text = fmt::format("{:.0f}", value);
  const std::ptrdiff_t first_digit = text.starts_with('-') ? 1 : 0;
  for (auto at = std::ssize(text) - 3; at > first_digit; at -= 3) text.insert(at, ",");
  return text;
}

}  // namespace tcosim::inline support
