#include "tcosim/support/csv/line_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "tcosim/support/base/diagnostic.hpp"

namespace tcosim::inline support {
namespace {

constexpr std::size_t block_bytes = 1 << 20;
/// A line may hold a prompt's text, but a line of JSON takes many times its size once it is parsed.
constexpr std::size_t line_mebibyte_limit = 4;
constexpr std::string_view little_endian = "\xFF\xFE";
constexpr std::string_view big_endian = "\xFE\xFF";

/// Whether a block can be decoded apart from the next: it must not end inside a character or a CR LF.
bool ends_cleanly(std::string_view block, std::string_view mark) {
  const auto byte = [&](std::size_t from_end) {
    return static_cast<unsigned char>(block[block.size() - from_end]);
  };
  const int last = mark.empty()            ? byte(1)
                   : mark == little_endian ? byte(1) * 256 + byte(2)
                                           : byte(2) * 256 + byte(1);
  return last < 0x80 && last != '\r';
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path.string()), stream_(path, std::ios::binary) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    throw InputError({name_}, "this is a folder, not a file");
  if (!stream_) throw InputError({name_}, "cannot open the file");

  read_block();
}

std::string LineReader::read_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  stream_.read(bytes.data(), std::ssize(bytes));
  if (stream_.bad()) throw InputError({name_}, "cannot read the file");
  bytes.resize(stream_.gcount());
  return bytes;
}

bool LineReader::read_block() {
  if (!stream_) return false;
  std::string block = mark_.value_or("") + read_bytes(block_bytes);
  const bool is_utf16 = block.starts_with(little_endian) || block.starts_with(big_endian);
  const std::string mark = mark_.value_or(is_utf16 ? block.substr(0, 2) : "");
  mark_ = mark;
  while (stream_ && block.size() < 2 * block_bytes && !ends_cleanly(block, mark))
    block += read_bytes(mark.empty() ? 1 : 2);
  text_.erase(0, std::exchange(position_, 0));
  text_ += source_from(name_, std::move(block), line_mebibyte_limit).text;
  return true;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = text_.find('\n', position_);
  const auto length = [&] { return std::min(end, text_.size()) - position_; };
  while (end == std::string::npos && length() <= line_mebibyte_limit << 20 && read_block())
    end = text_.find('\n');
  if (position_ == text_.size()) return std::nullopt;
  ++line_;
  if (length() > line_mebibyte_limit << 20)
    throw InputError({name_, line_, 1},
                     fmt::format("this line is over the limit of {} MiB", line_mebibyte_limit),
                     "give each row a line of its own");
  const std::string_view line = std::string_view(text_).substr(position_, length());
  position_ = std::min(position_ + line.size() + 1, text_.size());
  return line;
}

std::size_t count_lines(const std::filesystem::path& path, std::size_t most) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return 0;
  std::ifstream stream(path, std::ios::binary);
  std::string block(block_bytes, '\0');
  std::size_t lines = 0;
  while (stream && lines <= most) {
    stream.read(block.data(), std::ssize(block));
    lines += std::count(block.begin(), block.begin() + stream.gcount(), '\n');
  }
  return lines;
}

}  // namespace tcosim::inline support
