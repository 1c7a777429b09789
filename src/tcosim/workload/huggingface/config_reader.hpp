#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/support/config/setting.hpp"
#include "tcosim/workload/huggingface/families.hpp"

namespace tcosim::workload {

/// A Hugging Face config's language model, whose keys are asked for in their usual spellings. A key that the
/// file leaves out takes its family's default. One that is null, or that the family's class does not read,
/// has no value.
class ConfigReader {
 public:
  /// Throws at a family that is not known, and at a key for a computation that is not modelled.
  explicit ConfigReader(const SourceFile& file);

  ConfigReader(const ConfigReader&) = delete;
  ConfigReader& operator=(const ConfigReader&) = delete;

  const std::string& type() const { return type_; }
  const Family& family() const { return family_; }
  bool has(std::string_view trait) const;
  /// Whether the family's class reads this key.
  bool reads(std::string_view key) const { return keys_.contains(key); }
  /// Whether the language model is one part of a larger one.
  bool is_nested() const { return text_ != &root_ || root_.find("vision_config") != nullptr; }

  /// Any key as the file has it, in the language model's part or else in the whole. Null if absent or null.
  const Node* given(std::string_view key) const;
  /// A list among the family's keys; null if there is none.
  const Node* list(std::string_view key) const;
  std::optional<Setting> value(std::string_view key);
  std::int64_t count(std::string_view key, std::int64_t most);
  std::int64_t count_or(std::string_view key, std::int64_t most, std::int64_t fallback,
                        std::int64_t least = 1);
  bool flag(std::string_view key, bool fallback = false);
  /// Of a key, or else of the file.
  Location where(std::string_view key) const;

  void assume(std::string_view key, std::string_view value);
  /// `key = value`, for each default that was used.
  const std::vector<std::string>& assumed() const { return assumed_; }
  /// The keys that are set in the file and would matter in another family, but that this one does not read.
  std::vector<std::string> unread() const;

 private:
  const Node* spelt(std::string_view key, bool or_outer) const;
  void refuse_unmodelled() const;

  Node root_;
  const Node* text_ = &root_;
  std::string type_;
  Family family_;
  /// The family's keys with their defaults, which are empty for null.
  std::map<std::string, std::string, std::less<>> keys_;
  std::vector<std::string> assumed_;
};

/// Whether a node holds anything but null, false, 0 or an empty list, map or text.
bool is_set(const Node* node);

/// Throws if a `sparsity_config` describes sparse weights. Many dense checkpoints carry one that does not.
void refuse_sparsity(const Node* config);

}  // namespace tcosim::workload
