#include "tcosim/kernel/expr/lexer.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/format.h>

namespace tcosim::kernel {
namespace {

constexpr int nesting_limit = 100;
constexpr std::size_t word_limit = 50'000;
constexpr std::int64_t integer_limit = std::int64_t{1} << 53;

bool in_name(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// The kind and length of the token that starts `text`; length 0 if none does.
std::pair<Lexer::Kind, std::size_t> scan(std::string_view text) {
  if (is_digit(text[0])) {
    double ignored = 0;
    const std::size_t length =
        std::from_chars(text.data(), text.data() + text.size(), ignored).ptr - text.data();
    const bool whole = text.substr(0, length).find_first_of(".eE") == std::string_view::npos;
    return {whole ? Lexer::Kind::Integer : Lexer::Kind::Real, length};
  }
  std::size_t length = 0;
  while (length < text.size() && in_name(text[length])) ++length;
  if (length > 0) return {Lexer::Kind::Name, length};
  for (const std::string_view pair : {"+:", "<=", ">=", "==", "!=", "->"})
    if (text.starts_with(pair)) return {Lexer::Kind::Mark, 2};
  return {Lexer::Kind::Mark,
          std::string_view("()[]{},:=<>+-*/%").find(text[0]) == std::string_view::npos ? 0 : 1};
}

}  // namespace

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (++lexer.depth_ > nesting_limit)
    throw InputError(lexer.where(), fmt::format("nesting is deeper than the limit of {}", nesting_limit));
}

Lexer::Lexer(const SourceFile& file) : file_(file.name) {
  int line = 1;
  int column = 1;
  for (std::string_view rest = file.text; !rest.empty();) {
    std::size_t length = 1;
    if (rest[0] == '\n') {
      ++line;
      column = 0;
    } else if (rest[0] == '#') {
      length = std::min(rest.find('\n'), rest.size());
    } else if (rest[0] != ' ' && rest[0] != '\t') {
      const auto [kind, found] = scan(rest);
      if (found == 0)
        throw InputError({file_, line, column}, "unexpected character",
                         "names are ASCII letters, digits and _; comments start with #");
      if (tokens_.size() == word_limit)
        throw InputError({file_, line, column},
                         fmt::format("the file is over the limit of {} tokens", word_limit));
      length = found;
      tokens_.push_back({kind, std::string(rest.substr(0, length)), line, column});
    }
    column += static_cast<int>(length);
    rest.remove_prefix(length);
  }
  tokens_.push_back({Kind::End, "", line, column});
}

const Lexer::Token& Lexer::take() {
  const Token& token = peek();
  if (!at_end()) ++next_;
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) unexpected(fmt::format("'{}'", text));
}

std::string Lexer::name(std::string_view what) {
  if (peek().kind != Kind::Name) unexpected(what);
  return take().text;
}

std::int64_t Lexer::integer() {
  const std::string& text = peek().text;
  std::int64_t value = 0;
  if (peek().kind != Kind::Integer) unexpected("a whole number");
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{} ||
      value > integer_limit)
    throw InputError(where(), "this number is too large");
  take();
  return value;
}

void Lexer::unexpected(std::string_view wanted, std::string_view help) const {
  const std::string found = at_end() ? "the end of the file" : fmt::format("'{}'", peek().text);
  throw InputError(where(), fmt::format("expected {}, found {}", wanted, found), help);
}

}  // namespace tcosim::kernel
