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
  /// Whether those files, if there are any, belong to the study that is being swept.
  bool holds_this_study = false;
  /// The digest of every result file that a sweep has ever written there.
  std::set<Digest> written;
};

/// Runs while no other sweep can change the folder's result files.
using FolderAction = std::function<void(const FolderRecord&)>;

/// Saves a sweep's results as they arrive, and caches its timings (packed simulation results) for later
/// sweeps by the same `model_version()`. It is thread-safe, and processes may share its file. Additions reach
/// the disk within half a second; if that fails, the next call throws.
class ResultStore {
 public:
  /// With no path, the store keeps only timings, in memory.
  explicit ResultStore(const std::filesystem::path& path = {});
  ResultStore(const ResultStore&) = delete;
  ResultStore& operator=(const ResultStore&) = delete;
  ~ResultStore();

  bool keeps_results() const { return !path_.empty(); }

  // Call the next four before adding anything.

  /// Copies another store's timings.
  void merge(const std::filesystem::path& other);
  /// Also looks up timings in another store, without changing that store.
  void consult(const std::filesystem::path& other);
  /// Sets the study that results belong to, and makes it the folder's current study. `clear` runs first, and
  /// must remove the result files of any other study; if it throws, nothing changes.
  void begin(const StudyRecord& study, const FolderAction& clear = {});
  /// Passes the consulted store's record of its folder to `inspect`. Call it after `begin`.
  void inspect_consulted(const FolderAction& inspect);

  /// None if the timing is not stored, or is damaged.
  std::optional<std::string> find_timing(const Digest& key);
  /// Returns whether the timing is new.
  bool add_timing(const Digest& key, std::string data);
  void add(ResultRecord result);
  /// Replaces the result that was added for the same design.
  void replace(ResultRecord result);

  /// Flushes pending writes. `is_complete` marks the study as having all its results.
  void finish(bool is_complete);
  /// Stores a complete study's page and the digests of its result `files`, which `place` then moves into the
  /// folder. Another sweep may have taken over the folder since `begin`, so `clear` runs again.
  void publish(const PageRecord& page, const std::set<Digest>& files, const FolderAction& clear,
               const std::function<void()>& place);

  /// How many stored timings have failed their checksum so far.
  std::size_t damaged_timings();

 private:
  struct Batch {
    std::map<Digest, std::string> timings;
    std::vector<ResultRecord> results;
    std::vector<ResultRecord> replacements;
  };

  void index(const Database& database);
  void write_often(const std::stop_token& stop);
  void write();

  std::filesystem::path path_;
  std::int64_t study_ = 0;
  Digest study_digest_;
  /// Held while the databases are in use. Lock it before `guard_`.
  std::mutex using_files_;
  Database own_;
  std::optional<Database> consulted_;

  std::mutex guard_;
  /// Which database holds each timing, so that a miss is known at once, even during a write.
  std::unordered_map<Digest, const Database*, Digest::Hash> known_;
  Batch unwritten_;
  std::size_t damaged_timings_ = 0;
  std::exception_ptr failure_;
  std::jthread writer_;
};

}  // namespace tcosim::study
