#include "tcosim/kernel/triton/syntax.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <utility>

#include <fmt/format.h>

namespace tcosim::kernel::ttir {
namespace {

constexpr int nesting_limit = 32;
constexpr std::int64_t result_limit = 256;
constexpr std::int64_t side_limit = 1 << 20;

bool in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         std::string_view("_.$#%^!@+-").find(letter) != std::string_view::npos;
}

class Parser {
 public:
  explicit Parser(const SourceFile& file) : rest_(file.text), here_{file.name, 1, 1} { advance(); }

  Region region(int depth) {
    if (depth > nesting_limit) fail(fmt::format("nesting is deeper than the limit of {}", nesting_limit));
    Region operations;
    while (depth == 0 ? !word_.empty() : word_ != "}") {
      if (word_.empty()) fail("the file ends inside a region, where '}' is expected");
      if (word_ == "\n") {
        advance();
      } else {
        operations.push_back(operation(depth));
      }
    }
    return operations;
  }

 private:
  [[noreturn]] void fail(std::string_view cause, std::string_view help = {}) const {
    throw InputError(where_, cause, help);
  }

  void skip(std::size_t length) {
    for (const char letter : rest_.substr(0, length)) {
      here_.line += letter == '\n' ? 1 : 0;
      here_.column = letter == '\n' ? 1 : here_.column + 1;
    }
    rest_.remove_prefix(std::min(length, rest_.size()));
  }

  std::size_t string_end(std::size_t at) const {
    for (++at; at < rest_.size() && rest_[at] != '\n'; at += rest_[at] == '\\' ? 2 : 1)
      if (rest_[at] == '"') return at + 1;
    fail("this string has no end");
  }

  /// Brackets inside strings, as in the paths of locations, do not count.
  std::size_t bracket_end(std::size_t at, char open, char close) const {
    for (int depth = 0; at < rest_.size() && rest_[at] != '\n';) {
      const char letter = rest_[at];
      at = letter == '"' ? string_end(at) : at + 1;
      if (letter == open) ++depth;
      if (letter == close && --depth == 0) return at;
    }
    fail(fmt::format("a '{}' is missing", close));
  }

  /// A word includes its angle brackets, so that a type is one word.
  std::size_t word_length() const {
    if (rest_.empty()) return 0;
    if (rest_[0] == '"') return string_end(0);
    if (rest_.starts_with("->")) return 2;
    const std::size_t length = std::ranges::find_if_not(rest_, in_word) - rest_.begin();
    if (length > 0) return rest_.substr(length).starts_with('<') ? bracket_end(length, '<', '>') : length;
    if (std::string_view("\n()[]{}<>,:=*?|").find(rest_[0]) == std::string_view::npos)
      fail("unexpected character");
    return 1;
  }

  /// Returns the word that it leaves. Locations and comments count as space.
  std::string advance() {
    while (true) {
      skip(rest_.find_first_not_of(" \t\r"));
      where_ = here_;
      if (rest_.starts_with("//")) {
        skip(rest_.find('\n'));
      } else if (rest_.starts_with("loc(")) {
        skip(bracket_end(3, '(', ')'));
      } else {
        break;
      }
    }
    std::string next(rest_.substr(0, word_length()));
    if (next.starts_with("#ttg.") || next.starts_with("ttg.") || next.starts_with("\"ttg."))
      fail("this is Triton's GPU IR (TTGIR), which has been laid out for one chip",
           "give the earlier stage, asm[\"ttir\"]");
    skip(next.size());
    return std::exchange(word_, std::move(next));
  }

  std::optional<Type> type_of(std::string_view text) const {
    const auto unwrap = [&](std::string_view head) {
      if (!text.starts_with(head) || !text.ends_with('>')) return false;
      text = text.substr(head.size(), text.size() - head.size() - 1);
      return true;
    };
    Type type;
    if (unwrap("!tt.tensordesc<")) type.kind = Type::Kind::Descriptor;
    if (unwrap("tensor<")) {
      while (!text.empty() && is_digit(text[0])) {
        const std::size_t cross = text.find('x');
        const std::int64_t side = whole_number(text.substr(0, cross)).value_or(0);
        if (cross == std::string_view::npos || side < 1 || side > side_limit)
          fail(fmt::format("a tensor's sides are 1 to {}", side_limit));
        type.shape.push_back(side);
        text.remove_prefix(cross + 1);
      }
    }
    if (unwrap("!tt.ptr<")) type.kind = Type::Kind::Pointer;
    type.element = text.substr(0, text.find(','));
    const bool is_number =
        text == "bf16" || (text.size() > 1 && (text[0] == 'i' || text[0] == 'f') && is_digit(text[1]));
    if (type.kind == Type::Kind::Number && type.shape.empty() && !is_number) return std::nullopt;
    return type;
  }

  void results(Operation& operation) {
    while (word_.starts_with('%')) {
      const std::string name = advance();
      if (word_ == ":") {
        advance();
        const std::int64_t count = whole_number(word_).value_or(0);
        if (count < 1 || count > result_limit) fail(fmt::format("expected 1 to {} results", result_limit));
        for (int i = 0; i < count; ++i) operation.results.push_back(fmt::format("{}#{}", name, i));
        advance();
      } else {
        operation.results.push_back(name);
      }
      if (word_ != "," && word_ != "=") fail("expected '=' after the results");
      if (advance() == "=") return;
    }
  }

  Operation operation(int depth) {
    Operation made;
    results(made);
    made.where = where_;
    if (word_.empty() || (!in_word(word_[0]) && word_[0] != '"')) fail("expected an operation");
    made.name = advance();
    std::erase(made.name, '"');
    // Braces that do not end their line hold attributes, whose types are not the operation's.
    int braces = 0;
    // A list in parentheses may go on over several lines.
    int lists = 0;
    bool is_attribute = false;
    while (!word_.empty() && (word_ != "\n" || lists > 0) && (word_ != "}" || braces > 0)) {
      std::optional<Type> type = braces == 0 && !is_attribute ? type_of(word_) : std::nullopt;
      std::string word = advance();
      is_attribute = word == "=";
      if (word == "{" && word_ == "\n") {
        made.regions.push_back(region(depth + 1));
        advance();
      } else if (type) {
        made.types.push_back(std::move(*type));
      } else if (word != "\n") {
        lists += word == "(" ? 1 : word == ")" ? -1 : 0;
        braces += word == "{" ? 1 : word == "}" ? -1 : 0;
        (word[0] == '%' ? made.values : made.words).push_back(std::move(word));
      }
    }
    if (braces > 0) fail("a '}' is missing");
    if (lists > 0) throw InputError(made.where, "a ')' is missing");
    return made;
  }

  std::string_view rest_;
  Location here_;
  /// The present word, which is empty at the end, and its place.
  std::string word_;
  Location where_;
};

void find_functions(Region& region, std::vector<Operation*>& found) {
  for (Operation& operation : region) {
    if (operation.name == "tt.func") found.push_back(&operation);
    if (operation.name == "module")
      for (Region& inner : operation.regions) find_functions(inner, found);
  }
}

}  // namespace

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  return fault == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string Operation::attribute(std::string_view key) const {
  for (std::size_t at = 0; at + 2 < words.size(); ++at)
    if (words[at] == key && words[at + 1] == "=") return words[at + 2];
  return {};
}

std::int64_t Operation::integer_attribute(std::string_view key) const {
  if (const auto value = whole_number(attribute(key))) return *value;
  throw Refusal(fmt::format("it needs a whole number for '{}'", key));
}

std::string Operation::function_name() const {
  const auto title = std::ranges::find_if(words, [](const std::string& word) { return word[0] == '@'; });
  if (title == words.end()) throw Refusal("it has no name");
  // A name in quotes is a word of its own.
  return *title == "@" && title + 1 != words.end() ? *title + title[1] : *title;
}

void expect(std::size_t given, std::size_t least, std::size_t most, std::string_view what) {
  if (given < least || given > most) throw Refusal(fmt::format("it cannot have {} {}", given, what));
}

const Type& Operation::type(std::size_t position) const {
  if (position >= types.size()) throw Refusal("a type is missing");
  return types[position];
}

Module parse_module(const SourceFile& file) {
  Region top = Parser(file).region(0);
  std::vector<Operation*> found;
  find_functions(top, found);
  Module module;
  std::erase_if(found, [&](Operation* function) {
    if (std::ranges::count(function->words, "private") == 0) return false;
    module.callees.push_back(std::move(*function));
    return true;
  });
  if (found.size() != 1)
    throw InputError(found.empty() ? Location{file.name, 1, 1} : found[1]->where,
                     fmt::format("expected one public 'tt.func', but found {}", found.size()));
  if (found[0]->regions.size() != 1) throw InputError(found[0]->where, "this function needs one body");
  module.kernel = std::move(*found[0]);
  return module;
}

}  // namespace tcosim::kernel::ttir
