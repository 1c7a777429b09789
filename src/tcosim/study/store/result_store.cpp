#include "tcosim/study/store/result_store.hpp"

#include <condition_variable>
#include <utility>

#include <fmt/format.h>

#include "tcosim/study/store/checksums.hpp"
#include "tcosim/study/store/file_content.hpp"
#include "tcosim/study/store/schema.hpp"
#include "tcosim/support/base/packet.hpp"

namespace tcosim::study {
namespace {

constexpr std::chrono::milliseconds write_period{400};
/// For a study's input files larger than this, only the digest is stored.
constexpr std::uintmax_t most_kept_bytes = 1 << 20;

/// Overwriting is safe: an existing timing under the same key is either identical or damaged.
constexpr std::string_view insert_timing =
    "INSERT INTO timings VALUES (?1, ?2, ?3) ON CONFLICT (digest) DO UPDATE SET model_version = ?2, data = "
    "?3";
constexpr std::string_view next_run = "(SELECT coalesce(max(CAST(last_run AS INTEGER)), 0) + 1 FROM studies)";

/// Opening a database for writing rolls back a killed run's transaction. Without locks, that cannot be told
/// from a live run's, so the database is then opened read-only.
Database::Access access_to_another(const std::filesystem::path& path) {
  return has_locks(std::filesystem::absolute(path).parent_path()) ? Database::Access::Write
                                                                  : Database::Access::Read;
}

/// 0 if the store has no such study.
std::int64_t id_of(const Database& database, const Digest& study) {
  auto row = database.prepare("SELECT id FROM studies WHERE digest = ?");
  return row.with(study).next() ? row.integer(0) : 0;
}

FolderRecord folder_record(const Database& database, const Digest& study) {
  const std::int64_t id = id_of(database, study);
  FolderRecord record{id != 0 && id == latest_study(database)};
  if (has_checksums(database))
    for (auto rows = database.prepare("SELECT digest FROM outputs"); rows.next();)
      record.written.insert(rows.digest(0));
  return record;
}

void insert_results(const Database& database, std::int64_t study, const std::vector<ResultRecord>& results) {
  auto insert = database.prepare(
      "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const ResultRecord& row : results)
    insert
        .with(study, row.variant, row.family, row.variation, row.design, row.changes, row.cause, row.reason,
              row.perf, row.chips, row.capex_usd, row.opex_usd_per_year, row.tco_usd, row.perf_per_tco,
              row.die_area_mm2, row.tdp_w, row.response_ms)
        .next();
}

}  // namespace

ResultStore::ResultStore(const std::filesystem::path& path)
    : path_(path), own_(path, Database::Access::Create) {
  ensure_store(own_, path);
  index(own_);
  writer_ = std::jthread([this](const std::stop_token& stop) { write_often(stop); });
}

ResultStore::~ResultStore() {
  writer_.request_stop();
  writer_.join();
  // Flush, so that a sweep that ends in an error keeps its work too.
  write();
}

void ResultStore::index(const Database& database) {
  auto keys = database.prepare("SELECT digest FROM timings WHERE model_version = ?");
  const std::string_view version = model_version();
  for (keys.with(version); keys.next();) known_.emplace(keys.digest(0), &database);
}

void ResultStore::merge(const std::filesystem::path& other) {
  const std::scoped_lock lock(using_files_, guard_);
  const Database source(other, access_to_another(other));
  if (!is_store(source, other)) return;
  const std::string_view version = model_version();
  std::vector<std::pair<Digest, std::string>> news;
  auto rows = source.prepare("SELECT digest, data FROM timings WHERE model_version = ?");
  for (rows.with(version); rows.next();) {
    const Digest key = rows.digest(0);
    if (known_.contains(key)) continue;
    if (std::string stored = rows.bytes(1); checked_timing(key, stored)) {
      news.emplace_back(key, std::move(stored));
    } else {
      ++damaged_timings_;
    }
  }
  if (news.empty()) return;
  own_.transact([&] {
    auto insert = own_.prepare(insert_timing);
    for (const auto& [key, data] : news) insert.with(key, version, Blob{data}).next();
  });
  for (const auto& [key, data] : news) known_.emplace(key, &own_);
}

void ResultStore::consult(const std::filesystem::path& other) {
  const std::scoped_lock lock(using_files_, guard_);
  if (!is_store(consulted_.emplace(other, access_to_another(other)), other)) return consulted_.reset();
  index(*consulted_);
}

void ResultStore::begin(const StudyRecord& study, const FolderAction& clear) {
  if (!keeps_results()) return;
  const std::string_view version = model_version();
  std::vector<std::string> digests;
  digests.reserve(study.files.size());
  for (const std::filesystem::path& file : study.files) digests.push_back(Digest::of_file(file).hex());
  Packet identity;
  identity.put_all(std::string(version), study.name, study.text, digests);
  study_digest_ = Digest::of(identity.bytes());

  const std::scoped_lock lock(using_files_);
  own_.transact([&] {
    if (clear) clear(folder_record(own_, study_digest_));
    const bool is_intact = matches_checksums(own_, id_of(own_, study_digest_));
    own_.prepare(fmt::format("INSERT INTO studies (digest, name, model_version, path, text, last_run) "
                             "VALUES (?1, ?2, ?3, ?4, ?5, {}) ON CONFLICT (digest) DO UPDATE SET name = ?2, "
                             "model_version = ?3, path = ?4, text = ?5, last_run = excluded.last_run",
                             next_run))
        .with(study_digest_, study.name, version, study.path, study.text)
        .next();
    study_ = id_of(own_, study_digest_);
    // Damaged rows can go: this sweep recomputes every result, from timings with their own checksums.
    if (!is_intact)
      own_.run(
          fmt::format("DELETE FROM results WHERE study = {0}; DELETE FROM pages WHERE study = {0}; "
                      "DELETE FROM variants WHERE study = {0}; DELETE FROM families WHERE study = {0}; "
                      "UPDATE studies SET is_complete = 0 WHERE id = {0}",
                      study_));
    for (std::size_t i = 0; i < digests.size(); ++i) {
      const std::optional<std::string> content = content_of(study.files[i], most_kept_bytes);
      own_.prepare("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)")
          .with(study_, study.files[i].native(), digests[i],
                content ? std::optional(Blob{*content}) : std::nullopt)
          .next();
    }
    for (const auto& [table, parts] :
         {std::pair{"variants", &study.variants}, {"families", &study.families}}) {
      auto insert = own_.prepare(fmt::format("INSERT OR REPLACE INTO {} VALUES (?, ?, ?, ?)", table));
      std::int64_t place = 0;
      for (const auto& [name, text] : *parts) insert.with(study_, place++, name, text).next();
    }
    renew_checksums(own_, study_);
  });
}

void ResultStore::inspect_consulted(const FolderAction& inspect) {
  const std::scoped_lock lock(using_files_);
  if (!consulted_) return inspect({});
  consulted_->run("BEGIN");
  inspect(folder_record(*consulted_, study_digest_));
  consulted_->run("COMMIT");
}

std::optional<std::string> ResultStore::find_timing(const Digest& key) {
  const Database* holder = nullptr;
  {
    const std::scoped_lock lock(guard_);
    const auto found = known_.find(key);
    if (found == known_.end()) return std::nullopt;
    if (const auto recent = unwritten_.timings.find(key); recent != unwritten_.timings.end())
      return recent->second;
    holder = found->second;
  }
  const std::scoped_lock files(using_files_);
  auto row = holder->prepare("SELECT data FROM timings WHERE digest = ?");
  if (row.with(key).next())
    if (std::optional<std::string> timing = checked_timing(key, row.bytes(0))) return timing;
  // Forget the damaged timing so that a new one can replace it, unless another thread already added one.
  const std::scoped_lock lock(guard_);
  if (!unwritten_.timings.contains(key)) damaged_timings_ += known_.erase(key);
  return std::nullopt;
}

std::size_t ResultStore::damaged_timings() {
  const std::scoped_lock lock(guard_);
  return damaged_timings_;
}

bool ResultStore::add_timing(const Digest& key, std::string data) {
  const std::scoped_lock lock(guard_);
  if (failure_) std::rethrow_exception(failure_);
  return known_.emplace(key, &own_).second && unwritten_.timings.emplace(key, std::move(data)).second;
}

void ResultStore::add(ResultRecord result) {
  const std::scoped_lock lock(guard_);
  if (failure_) std::rethrow_exception(failure_);
  unwritten_.results.push_back(std::move(result));
}

void ResultStore::replace(ResultRecord result) {
  const std::scoped_lock lock(guard_);
  if (failure_) std::rethrow_exception(failure_);
  unwritten_.replacements.push_back(std::move(result));
}

void ResultStore::finish(bool is_complete) {
  write();
  const std::scoped_lock lock(using_files_, guard_);
  if (failure_) std::rethrow_exception(failure_);
  if (!is_complete || !keeps_results()) return;
  own_.transact([&] { update_study(own_, study_, "is_complete = 1"); });
}

void ResultStore::publish(const PageRecord& page, const std::set<Digest>& files, const FolderAction& clear,
                          const std::function<void()>& place) {
  const std::scoped_lock lock(using_files_);
  // Record the digests first and place the files in a second transaction, so that a kill never leaves a file
  // that the store does not know.
  for (bool is_placed = false; !is_placed;) {
    own_.transact([&] {
      clear(folder_record(own_, study_digest_));
      update_study(own_, study_, fmt::format("last_run = {}", next_run));
      change_rows(own_, study_, fmt::format("pages WHERE study = {}", study_), [&] {
        own_.prepare("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?)")
            .with(study_, page.title, page.text, page.data)
            .next();
      });
      for (const Digest& file : files)
        own_.prepare("INSERT OR IGNORE INTO outputs VALUES (?)").with(file).next();
    });
    own_.transact([&] {
      is_placed = latest_study(own_) == study_;
      if (is_placed) place();
    });
  }
}

void ResultStore::write_often(const std::stop_token& stop) {
  std::mutex unused;
  std::condition_variable_any sleeper;
  std::unique_lock lock(unused);
  while (!sleeper.wait_for(lock, stop, write_period, [&] { return stop.stop_requested(); })) write();
}

void ResultStore::write() {
  const std::scoped_lock files(using_files_);
  Batch batch;
  {
    const std::scoped_lock lock(guard_);
    batch = std::exchange(unwritten_, {});
  }
  if (batch.timings.empty() && batch.results.empty() && batch.replacements.empty()) return;
  try {
    own_.transact([&] {
      const std::string_view version = model_version();
      auto timing = own_.prepare(insert_timing);
      for (const auto& [key, data] : batch.timings) {
        const std::string stored = with_checksum(key, data);
        timing.with(key, version, Blob{stored}).next();
      }
      if (batch.results.empty() && batch.replacements.empty()) return;
      const std::int64_t last_row = own_.integer("SELECT max(rowid) FROM results");
      change_rows(own_, study_, fmt::format("results WHERE rowid > {}", last_row),
                  [&] { insert_results(own_, study_, batch.results); });
      for (const ResultRecord& result : batch.replacements) {
        const std::string row =
            fmt::format("results WHERE study = {} AND variant = {} AND family = {} AND variation = {}",
                        study_, result.variant, result.family, result.variation);
        change_rows(own_, study_, row, [&] {
          own_.run("DELETE FROM " + row);
          insert_results(own_, study_, {result});
        });
      }
    });
  } catch (const std::exception& error) {
    const auto* from_sqlite = dynamic_cast<const DatabaseError*>(&error);
    const std::scoped_lock lock(guard_);
    failure_ =
        from_sqlite != nullptr && from_sqlite->is_damaged
            ? std::current_exception()
            : std::make_exception_ptr(std::runtime_error(fmt::format(
                  "results cannot be stored in {}. Those before are safe: make room, and run again to go on",
                  error.what())));
  }
}

}  // namespace tcosim::study
