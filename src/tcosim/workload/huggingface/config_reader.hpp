#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/support/config/setting.hpp"
#include "tcosim/workload/huggingface/families.hpp"

namespace tcosim::workload {

/// Reads the language model's part of a Hugging Face config. Keys are looked up by their canonical spelling.
/// A missing key takes the family's default. A key that is null, or that the family's model class does not
/// read, has no value.
class ConfigReader {
 public:
  /// Throws for an unknown family, or for a key that enables a feature that is not modelled.
  explicit ConfigReader(const SourceFile& file);

  ConfigReader(const ConfigReader&) = delete;
  ConfigReader& operator=(const ConfigReader&) = delete;

  const std::string& type() const { return type_; }
  const Family& family() const { return family_; }
  bool has(std::string_view trait) const;
  /// Whether the family's class reads this key.
  bool reads(std::string_view key) const { return keys_.contains(key); }
  /// Whether the language model is part of a multimodal model.
  bool is_nested() const { return text_ != &root_ || root_.find("vision_config") != nullptr; }

  /// Any key as written, with no default: from `text_config`, or else the top level. Null if absent or null.
  const Node* given(std::string_view key) const;
  /// The value of a list key that the family reads; null if there is none.
  const Node* list(std::string_view key) const;
  std::optional<Setting> value(std::string_view key);
  std::int64_t count(std::string_view key, std::int64_t most);
  std::int64_t count_or(std::string_view key, std::int64_t most, std::int64_t fallback,
                        std::int64_t least = 1);
  bool flag(std::string_view key, bool fallback = false);
  /// The location of a key, or of the config if the key is absent.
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
