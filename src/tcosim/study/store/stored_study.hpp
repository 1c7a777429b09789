#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "tcosim/study/store/database.hpp"
#include "tcosim/study/store/records.hpp"

namespace tcosim::study {

struct StoredDesign {
  std::string label;
  /// Lines of YAML: the family's chip, and this design's changes to it.
  std::string chip;
  std::string changes;
  /// Whether the whole study had been evaluated.
  bool is_complete = false;
};

/// The study that a folder holds, verified against its checksums. While this object lives, no sweep can
/// change the store or give the folder to another study. Every failure throws `InputError`.
class StoredStudy {
 public:
  explicit StoredStudy(const std::filesystem::path& store);

  /// Finds a design by its rank (from 1) or its label. `variant` is also a number from 1 or a label, and may
  /// be empty if that is unambiguous.
  StoredDesign design(const std::string& design, const std::string& variant) const;
  /// The stored report. Throws unless the sweep has finished.
  PageRecord page() const;
  /// Whether any design of the store, in any study, passes the test.
  bool has_design(const std::function<bool(const StoredDesign&)>& test) const;

 private:
  std::filesystem::path path_;
  Database database_;
  std::int64_t id_ = 0;
};

}  // namespace tcosim::study
