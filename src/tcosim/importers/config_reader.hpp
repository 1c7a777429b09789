#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tcosim/base/setting.hpp"
#include "tcosim/importers/families.hpp"

namespace tcosim {

/// A Hugging Face config's language model, whose keys are asked for in their usual spellings. A key that the
/// file leaves out takes its family's default; one that is null has no value.
class ConfigReader {
 public:
  /// Throws at a family that is not known.
  explicit ConfigReader(const SourceFile& file);

  const std::string& type() const { return type_; }
  bool has(std::string_view trait) const;
  /// Whether the language model is one part of a larger one.
  bool is_nested() const { return text_ != &root_ || root_.find("vision_config") != nullptr; }

  /// Of the language model; with `or_outer`, or else of the whole. Null if it is absent or null.
  const Node* node(std::string_view key, bool or_outer = false) const;
  std::optional<Setting> value(std::string_view key, bool or_outer = false);
  std::int64_t count(std::string_view key, std::int64_t most);
  std::int64_t count_or(std::string_view key, std::int64_t most, std::int64_t fallback,
                        std::int64_t least = 1);
  bool flag(std::string_view key, bool fallback = false);
  /// Of a key, or else of the file.
  Location where(std::string_view key) const;

  void assume(std::string_view key, std::string_view value);
  /// `key = value`, for each default that was used.
  const std::vector<std::string>& assumed() const { return assumed_; }

 private:
  const Node* spelt(std::string_view key, bool or_outer) const;

  Node root_;
  const Node* text_ = &root_;
  std::string type_;
  Family family_;
  Settings defaults_;
  std::vector<std::string> assumed_;
};

}  // namespace tcosim
