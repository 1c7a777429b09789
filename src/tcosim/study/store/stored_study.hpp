#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "tcosim/study/store/database.hpp"
#include "tcosim/study/store/records.hpp"

namespace tcosim::study {

struct StoredDesign {
  std::string label;
  /// Lines of YAML: its family's chip, and its own changes to that.
  std::string chip;
  std::string changes;
  /// Whether all of its study had been evaluated.
  bool is_complete = false;
};

/// The study that a folder holds, checked against its checksums. No sweep can change the store, or give the
/// folder to another study, while this object lives. All that fails throws `InputError`.
class StoredStudy {
 public:
  explicit StoredStudy(const std::filesystem::path& store);

  /// By its rank from 1 or its label. `variant` is a number from 1 or a label too, and may be empty if that
  /// is not ambiguous.
  StoredDesign design(const std::string& design, const std::string& variant) const;
  /// Only a sweep that has ended has one.
  PageRecord page() const;
  /// Whether any design of the store, in any study, passes the test.
  bool has_design(const std::function<bool(const StoredDesign&)>& test) const;

 private:
  std::filesystem::path path_;
  Database database_;
  std::int64_t id_ = 0;
};

}  // namespace tcosim::study
