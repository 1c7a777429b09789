#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/support/config/setting.hpp"
#include "tcosim/workload/huggingface/families.hpp"
#include "tcosim/workload/huggingface/family_choice.hpp"

namespace tcosim::workload {

// The limits of a config's sizes.
inline constexpr std::int64_t layer_limit = 10'000;
inline constexpr std::int64_t width_limit = 1 << 19;
inline constexpr std::int64_t head_limit = 1 << 12;
inline constexpr std::int64_t expert_limit = 1 << 16;
inline constexpr std::int64_t vocabulary_limit = 1 << 24;
inline constexpr std::int64_t length_limit = std::int64_t{1} << 32;
inline constexpr std::int64_t image_side_limit = 1 << 14;

/// Reads one model's part of a Hugging Face config. Keys are looked up by their canonical spelling.
/// A missing key takes the family's default. A key that is null, or that the family's model class does not
/// read, has no value.
class ConfigReader {
 public:
  /// Throws for a key that enables something that the family lacks. `root` must outlive the reader.
  ConfigReader(const Node& root, FamilyChoice choice);

  ConfigReader(const ConfigReader&) = delete;
  ConfigReader& operator=(const ConfigReader&) = delete;

  const std::string& type() const { return type_; }
  const Family& family() const { return family_; }
  bool has(std::string_view feature) const { return family_.features.contains(feature); }
  bool has(BlockKind block) const { return family_.blocks.contains(block); }
  /// Whether the family's class reads this key.
  bool reads(std::string_view key) const { return family_.keys.contains(key); }
  /// Whether the language model is part of a multimodal model.
  bool is_nested() const { return text_ != &root_ || root_.find("vision_config") != nullptr; }

  /// Any key as written, with no default: from `text_config`, or else the top level. Null if absent or null.
  const Node* given(std::string_view key) const;
  /// A key that the family reads, as written; null if there is none. `list` requires it to be a list.
  const Node* node(std::string_view key) const;
  const Node* list(std::string_view key) const;
  std::optional<Setting> value(std::string_view key);
  std::int64_t count(std::string_view key, std::int64_t most);
  std::int64_t count_or(std::string_view key, std::int64_t most, std::int64_t fallback,
                        std::int64_t least = 1);
  /// None for a key that has no value, or is 0.
  std::optional<std::int64_t> count_if_set(std::string_view key, std::int64_t most) {
    const std::int64_t found = count_or(key, most, 0, 0);
    return found > 0 ? std::optional(found) : std::nullopt;
  }
  bool flag(std::string_view key, bool fallback = false);
  /// The location of a key, or of the config if the key is absent.
  Location where(std::string_view key) const;

  void assume(std::string_view key, std::string_view value);
  /// `key = value`, for each default that was used.
  const std::vector<std::string>& assumed() const { return assumed_; }
  /// The keys that are set in the file but that the family does not read.
  std::vector<std::string> unread() const { return not_understood(*text_, family_); }

 private:
  const Node* spelt(std::string_view key, bool or_outer) const;
  void refuse_unmodelled() const;

  const Node& root_;
  const Node* text_;
  std::string type_;
  Family family_;
  bool ties_outside_ = false;
  std::vector<std::string> assumed_;
};

/// Throws if a `sparsity_config` describes sparse weights. Many dense checkpoints carry one that does not.
void refuse_sparsity(const Node* config);

}  // namespace tcosim::workload
