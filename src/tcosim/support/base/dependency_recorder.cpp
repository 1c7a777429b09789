#include "tcosim/support/base/dependency_recorder.hpp"

#include <utility>

namespace tcosim {
namespace {

thread_local FileWatcher* innermost = nullptr;

}  // namespace

FileWatcher::FileWatcher() : outer_(std::exchange(innermost, this)) {}

FileWatcher::~FileWatcher() { innermost = outer_; }

void FileWatcher::notice(const std::filesystem::path& path) {
  for (FileWatcher* watcher = innermost; watcher != nullptr; watcher = watcher->outer_)
    watcher->paths_.insert(std::filesystem::absolute(path));
}

}  // namespace tcosim
