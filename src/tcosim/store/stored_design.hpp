#pragma once

#include <filesystem>
#include <string>

namespace tcosim {

struct StoredDesign {
  std::string label;
  /// Lines of YAML: its family's chip, and its own changes to that.
  std::string chip;
  std::string changes;
  /// Whether all of its study had been evaluated.
  bool is_complete = false;
};

/// A design of the study that ran last, by its rank from 1 or its label. `variant` is a number from 1 or a
/// label too, and may be empty if that is not ambiguous. Throws `InputError`.
StoredDesign find_stored_design(const std::filesystem::path& store, const std::string& design,
                                const std::string& variant);

}  // namespace tcosim
