#include "tcosim/support/base/input_path.hpp"

namespace tcosim::inline support {

void DependencyRecorder::notice(const std::filesystem::path& path) {
  if (outer_) outer_->notice(path);
  const std::scoped_lock lock(guard_);
  paths_.insert(std::filesystem::absolute(path));
}

std::set<std::filesystem::path> DependencyRecorder::paths() const {
  const std::scoped_lock lock(guard_);
  return paths_;
}

}  // namespace tcosim::inline support
