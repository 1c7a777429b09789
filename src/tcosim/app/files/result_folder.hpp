#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tcosim/study/sweep/design_order.hpp"

namespace tcosim::app {

/// The files in a sweep's `--out` folder.
class ResultFolder {
 public:
  struct ShardState {
    std::size_t done = 0;
    std::size_t total = 0;
    bool has_ended = false;
  };

  explicit ResultFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path store() const { return path_ / "sweep.sqlite"; }
  std::filesystem::path json() const { return path_ / "ranking.json"; }
  std::filesystem::path csv() const { return path_ / "ranking.csv"; }
  std::filesystem::path page() const { return path_ / "report.html"; }
  /// `number` is a shard's number, or a Slurm filename pattern for it.
  static std::string shard_name(std::string_view number, std::size_t count, std::string_view extension);
  std::filesystem::path file_of(study::Shard shard, std::string_view extension) const;
  /// The stores of all shards in the folder, whatever their shard count.
  std::vector<std::filesystem::path> shard_stores() const;

  /// A small file reports a shard's progress to other machines, so that they need not open its store.
  void write_state(study::Shard shard, const ShardState& state) const;
  ShardState state_of(study::Shard shard) const;

  /// A marker file records that shards of `study` have run, while the store still holds another study.
  void note_due_merge(const std::string& study) const;
  void cancel_due_merge() const;
  /// Throws if a merge is due, since the store's old results would be mistaken for those of the shards.
  void check_merged() const;

 private:
  std::filesystem::path merge_note() const { return path_ / "shards.unmerged"; }

  std::filesystem::path path_;
};

}  // namespace tcosim::app
