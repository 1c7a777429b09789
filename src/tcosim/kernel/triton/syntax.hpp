#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/text.hpp"

// The text of Triton's IR, as a tree of operations. Nothing here knows what an operation means.
namespace tcosim::kernel::ttir {

/// Why an operation cannot be imported. Whoever knows the operation adds its name and place.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& cause, std::string remedy = {})
      : std::runtime_error(cause), help(std::move(remedy)) {}
  std::string help;
};

/// Refuses an operation that has too few or too many of something.
void expect(std::size_t given, std::size_t least, std::size_t most, std::string_view what);

struct Type {
  enum class Kind : std::uint8_t { Number, Pointer, Descriptor };
  Kind kind = Kind::Number;
  /// Of the number, or of what is pointed to, such as `f16`.
  std::string element;
  std::vector<std::int64_t> shape;
};

/// One statement, with the regions that it opens. A block's label counts as one, named like `^bb0`.
struct Operation {
  std::string name;
  Location where;
  /// `%x:2` is listed as `%x#0` and `%x#1`.
  std::vector<std::string> results;
  /// Every value and every type that follows the name, in the order written.
  std::vector<std::string> values;
  std::vector<Type> types;
  /// The other words and marks.
  std::vector<std::string> words;
  std::vector<std::vector<Operation>> regions;

  /// The word after `key =`, or nothing.
  std::string attribute(std::string_view key) const;
  std::int64_t integer_attribute(std::string_view key) const;
  /// The name of a function, or of the one that is called, with its `@`.
  std::string function_name() const;
  const Type& type(std::size_t position) const;
  const Type& last_type() const { return type(types.size() - 1); }
};

using Region = std::vector<Operation>;

/// A file's functions: its one public function, and those that this calls.
struct Module {
  Operation kernel;
  std::vector<Operation> callees;
};

Module parse_module(const SourceFile& file);

/// None unless all of the text is one decimal integer.
std::optional<std::int64_t> whole_number(std::string_view text);

}  // namespace tcosim::kernel::ttir
