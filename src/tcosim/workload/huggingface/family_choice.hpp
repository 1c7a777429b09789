#pragma once

#include <optional>
#include <string>

#include "tcosim/support/config/yaml.hpp"
#include "tcosim/workload/huggingface/families.hpp"

namespace tcosim::workload {

/// The families by which a config is read.
struct FamilyChoice {
  /// The map that describes the model, or the language model of a multimodal one, and the type that it
  /// states.
  const Node* section = nullptr;
  std::string type;
  Family family;
  /// That of a multimodal model as a whole.
  std::optional<Family> outer;
};

/// Takes the family that `named` refers to, or else that of the config's type. Throws for an unknown type,
/// with the nearest family; and if a family is used for a type that is not the catalogue's, for any key that
/// it neither reads nor ignores.
FamilyChoice choose_family(const Node& root, const Reference& named);

/// The keys that are set in a config, but that a family neither reads nor knows to be harmless.
std::vector<std::string> not_understood(const Node& section, const Family& family);

/// Whether a node holds anything but null, false, 0 or an empty list, map or text.
bool is_set(const Node* node);

}  // namespace tcosim::workload
