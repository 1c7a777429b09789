#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::kernel {

/// The tokens of a kernel or a lowered program. Line breaks are plain space, and `#` starts a comment.
class Lexer {
 public:
  enum class Kind : std::uint8_t { Name, Integer, Real, Mark, End };
  struct Token {
    Kind kind;
    std::string text;
    int line;
    int column;
  };

  /// A scope guard that counts recursion depth, so that deep nesting is an error and not a stack overflow.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

  explicit Lexer(const SourceFile& file);

  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  Location where() const { return {file_, peek().line, peek().column}; }
  bool at(std::string_view text) const { return peek().text == text; }
  bool at_end() const { return peek().kind == Kind::End; }

  const Token& take();
  /// Takes the next token if it has this text.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string name(std::string_view what);
  std::int64_t integer();

  template <class Enum>
  Enum choice(std::string_view what) {
    const std::optional<Enum> value = from_name<Enum>(peek().text);
    if (!value) unexpected(what, suggest(peek().text, all_names<Enum>()));
    take();
    return *value;
  }

  [[noreturn]] void unexpected(std::string_view wanted, std::string_view help = {}) const;

 private:
  std::string file_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace tcosim::kernel
