#pragma once

#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>

#include "tcosim/study/store/database.hpp"
#include "tcosim/study/store/records.hpp"

namespace tcosim::study {

/// What a store knows of the result files beside it.
struct FolderRecord {
  /// Whether those files, if there are any, are of the study that is being swept.
  bool holds_this_study = false;
  /// Of each result file that a sweep has ever written there.
  std::set<Digest> written;
};

/// Runs while no other sweep can change the folder's result files.
using FolderAction = std::function<void(const FolderRecord&)>;

/// Keeps a sweep's results as they come, and its timings for any later sweep by the same model. Threads may
/// share one, and processes its file. What is added reaches the disk within half a second; if that fails,
/// the next call throws.
class ResultStore {
 public:
  /// With no path, it keeps only timings, in memory.
  explicit ResultStore(const std::filesystem::path& path = {});
  ResultStore(const ResultStore&) = delete;
  ResultStore& operator=(const ResultStore&) = delete;
  ~ResultStore();

  bool keeps_results() const { return !path_.empty(); }

  // These come before any adding.

  /// Copies another store's timings.
  void merge(const std::filesystem::path& other);
  /// Also finds timings in another store, which it leaves as it is.
  void consult(const std::filesystem::path& other);
  /// Names the study that results belong to, and makes it the folder's. `clear` runs first, and must remove
  /// the result files of any other study; if it throws, nothing changes.
  void begin(const StudyRecord& study, const FolderAction& clear = {});
  /// After `begin`, shows what the consulted store knows of its folder.
  void inspect_consulted(const FolderAction& inspect);

  /// None if it is not stored, or is damaged.
  std::optional<std::string> find_timing(const Digest& key);
  /// Returns whether it is new.
  bool add_timing(const Digest& key, std::string data);
  void add(ResultRecord result);

  /// Writes what is left. `is_complete` says that the study has all its results.
  void finish(bool is_complete);
  /// Stores the page of a study that is complete, and the digests of its result `files`, which `place` then
  /// puts into the folder. Another sweep may have taken the folder since `begin`, so `clear` runs again.
  void publish(const PageRecord& page, const std::set<Digest>& files, const FolderAction& clear,
               const std::function<void()>& place);

  /// How many stored timings it has found damaged.
  std::size_t damaged_timings();

 private:
  struct Batch {
    std::map<Digest, std::string> timings;
    std::vector<ResultRecord> results;
  };

  void index(const Database& database);
  void write_often(const std::stop_token& stop);
  void write();

  std::filesystem::path path_;
  std::int64_t study_ = 0;
  Digest study_digest_;
  /// Held while the files are in use, and taken before `guard_`.
  std::mutex using_files_;
  Database own_;
  std::optional<Database> consulted_;

  std::mutex guard_;
  /// So that what is not stored is known at once, even during a write.
  std::unordered_map<Digest, const Database*, Digest::Hash> known_;
  Batch unwritten_;
  std::size_t damaged_timings_ = 0;
  std::exception_ptr failure_;
  std::jthread writer_;
};

}  // namespace tcosim::study
