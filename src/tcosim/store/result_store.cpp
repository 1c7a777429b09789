#include "tcosim/store/result_store.hpp"

#include <condition_variable>
#include <utility>

#include <fmt/format.h>

#include "tcosim/base/packet.hpp"
#include "tcosim/store/file_content.hpp"
#include "tcosim/store/schema.hpp"

namespace tcosim {
namespace {

constexpr std::chrono::milliseconds write_period{400};
/// Of a larger file that a study reads, only the digest is kept.
constexpr std::uintmax_t most_kept_bytes = 1 << 20;

constexpr std::string_view insert_timing = "INSERT OR IGNORE INTO timings VALUES (?, ?, ?)";

/// Opening a file for writing rolls back what a killed run left half done. With no locks, that cannot be told
/// from what a live one is doing.
Database::Access access_to_another(const std::filesystem::path& path) {
  return has_locks(std::filesystem::absolute(path).parent_path()) ? Database::Access::Write
                                                                  : Database::Access::Read;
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
  // A sweep that ends in an error keeps its work too.
  write();
}

void ResultStore::index(const Database& database) {
  auto keys = database.prepare("SELECT digest FROM timings WHERE model_version = ?");
  const std::string_view version = model_version();
  for (keys.with(version); keys.next();) {
    Digest key;
    Packet(keys.bytes(0)).get(key);
    known_.emplace(key, &database);
  }
}

void ResultStore::merge(const std::filesystem::path& other) {
  const std::scoped_lock lock(using_files_, guard_);
  const Database source(other, access_to_another(other));
  if (!is_store(source, other)) return;
  const std::string_view version = model_version();
  std::vector<std::pair<Digest, std::string>> news;
  auto rows = source.prepare("SELECT digest, data FROM timings WHERE model_version = ?");
  for (rows.with(version); rows.next();) {
    Digest key;
    Packet(rows.bytes(0)).get(key);
    if (!known_.contains(key)) news.emplace_back(key, rows.bytes(1));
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
  if (is_store(consulted_.emplace(other, access_to_another(other)), other)) index(*consulted_);
}

void ResultStore::begin(const StudyRecord& study) {
  if (!keeps_results()) return;
  const std::string_view version = model_version();
  std::vector<std::string> digests;
  digests.reserve(study.files.size());
  for (const std::filesystem::path& file : study.files) digests.push_back(Digest::of_file(file).hex());
  Packet identity;
  identity.put_all(std::string(version), study.name, study.text, digests);
  const Digest digest = Digest::of(identity.bytes());

  const std::scoped_lock lock(using_files_);
  own_.transact([&] {
    const std::int64_t run = own_.integer("SELECT coalesce(max(last_run), 0) + 1 FROM studies");
    own_.prepare(
            "INSERT INTO studies (digest, name, model_version, path, text, last_run) VALUES (?, ?, ?, ?, ?, "
            "?) "
            "ON CONFLICT (digest) DO UPDATE SET last_run = excluded.last_run")
        .with(digest, study.name, version, study.path, study.text, run)
        .next();
    study_ = own_.integer("SELECT id FROM studies ORDER BY last_run DESC");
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
  });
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
  const std::scoped_lock lock(using_files_);
  auto row = holder->prepare("SELECT data FROM timings WHERE digest = ?");
  return row.with(key).next() ? std::optional(row.bytes(0)) : std::nullopt;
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

void ResultStore::finish(bool is_complete) {
  write();
  const std::scoped_lock lock(using_files_, guard_);
  if (failure_) std::rethrow_exception(failure_);
  if (is_complete) own_.prepare("UPDATE studies SET is_complete = 1 WHERE id = ?").with(study_).next();
}

void ResultStore::add(const PageRecord& page) {
  const std::scoped_lock lock(using_files_);
  own_.prepare("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?)")
      .with(study_, page.title, page.text, page.data)
      .next();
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
  if (batch.timings.empty() && batch.results.empty()) return;
  try {
    own_.transact([&] {
      const std::string_view version = model_version();
      auto timing = own_.prepare(insert_timing);
      for (const auto& [key, data] : batch.timings) timing.with(key, version, Blob{data}).next();
      auto result = own_.prepare(
          "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
      for (const ResultRecord& row : batch.results)
        result
            .with(study_, row.variant, row.family, row.variation, row.design, row.changes, row.cause,
                  row.reason, row.perf, row.chips, row.capex_usd, row.opex_usd_per_year, row.tco_usd,
                  row.perf_per_tco, row.die_area_mm2, row.tdp_w, row.response_ms)
            .next();
    });
  } catch (const std::exception& error) {
    const std::scoped_lock lock(guard_);
    failure_ = std::make_exception_ptr(std::runtime_error(fmt::format(
        "results cannot be stored in {}. Those before are safe: make room, and run again to go on",
        error.what())));
  }
}

}  // namespace tcosim
