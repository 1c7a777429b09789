#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::inline support {

/// A node of a YAML or JSON document, with its location. Scalars stay text: their readers parse them.
struct Node {
  enum class Kind : std::uint8_t { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  Location where;
  std::string text;
  std::vector<Node> children;
  /// The key under which a map holds this node.
  std::string key;
  Location key_where;

  bool is_map() const { return kind == Kind::Map; }
  bool is_list() const { return kind == Kind::List; }

  /// The child with this key, in any letter case, or null.
  const Node* find(std::string_view name) const;
  const Node& at(std::string_view name) const;

  // Each throws if the node is of another kind.
  const std::string& scalar() const;
  const std::vector<Node>& list() const;
  const std::vector<Node>& map() const;

  /// Throws at the first key of this map that is not among `known`.
  void allow_only(const std::vector<std::string>& known) const;
};

/// Formats text as a one-line YAML scalar, in quotes if it needs them.
std::string yaml_scalar(const std::string& text);

/// Parses one document that is a map. Refuses what yaml-cpp lets through: repeated keys, open quotes,
/// further documents, aliases that contain themselves or explode, and deep nesting.
Node parse_yaml(const SourceFile& file);

}  // namespace tcosim::inline support
