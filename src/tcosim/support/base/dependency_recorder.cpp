#include "tcosim/support/base/dependency_recorder.hpp"

#include <utility>

namespace tcosim::inline support {
namespace {

thread_local DependencyRecorder* innermost = nullptr;

}  // namespace

DependencyRecorder::DependencyRecorder() : outer_(std::exchange(innermost, this)) {}

DependencyRecorder::~DependencyRecorder() { innermost = outer_; }

void DependencyRecorder::notice(const std::filesystem::path& path) {
  for (DependencyRecorder* recorder = innermost; recorder != nullptr; recorder = recorder->outer_)
    recorder->paths_.insert(std::filesystem::absolute(path));
}

}  // namespace tcosim::inline support
