#include "tcosim/study/store/schema.hpp"

#include <fmt/format.h>

#include "tcosim/support/base/diagnostic.hpp"

namespace tcosim::study {
namespace {

/// "TCOs" in ASCII.
constexpr std::int64_t application_id = 0x54434F73;

constexpr std::string_view tables = R"(
CREATE TABLE studies (
  id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, name TEXT NOT NULL, model_version TEXT NOT NULL,
  path TEXT NOT NULL, text TEXT NOT NULL, last_run INTEGER NOT NULL, is_complete INTEGER NOT NULL DEFAULT 0);
CREATE TABLE files (
  study INTEGER NOT NULL REFERENCES studies, path TEXT NOT NULL, digest TEXT NOT NULL, content BLOB,
  PRIMARY KEY (study, path));
CREATE TABLE variants (
  study INTEGER NOT NULL REFERENCES studies, variant INTEGER NOT NULL, label TEXT NOT NULL, inputs TEXT NOT NULL,
  PRIMARY KEY (study, variant));
CREATE TABLE families (
  study INTEGER NOT NULL REFERENCES studies, family INTEGER NOT NULL, name TEXT NOT NULL, chip TEXT NOT NULL,
  PRIMARY KEY (study, family));
CREATE TABLE results (
  study INTEGER NOT NULL REFERENCES studies, variant INTEGER NOT NULL, family INTEGER NOT NULL,
  variation INTEGER NOT NULL, design TEXT NOT NULL, changes TEXT NOT NULL, cause TEXT, reason TEXT,
  perf REAL, chips REAL, capex_usd REAL, opex_usd_per_year REAL, tco_usd REAL, perf_per_tco REAL,
  die_area_mm2 REAL, tdp_w REAL, response_ms REAL,
  UNIQUE (study, variant, family, variation));
CREATE TABLE pages (
  study INTEGER PRIMARY KEY REFERENCES studies, title TEXT NOT NULL, text TEXT NOT NULL, data TEXT NOT NULL);
CREATE TABLE timings (digest BLOB NOT NULL UNIQUE, model_version TEXT NOT NULL, data BLOB NOT NULL);
)";

/// Stores of release 0.1 lack these tables. They only add to the format, so its version is unchanged.
constexpr std::string_view checksum_tables = R"(
CREATE TABLE checksums (study INTEGER PRIMARY KEY, checksum BLOB NOT NULL);
CREATE TABLE outputs (digest BLOB NOT NULL UNIQUE);
)";

constexpr std::string_view way_out = "move it, or use another folder";

}  // namespace

bool is_store(const Database& database, const std::filesystem::path& path) {
  const Location where{path.string()};
  try {
    // A single statement sees a consistent snapshot, even while another run is creating the file.
    auto header = database.prepare(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version");
    header.next();
    if (header.integer(0) == 0 && header.integer(1) == 0 && header.integer(2) == 0) return false;
    if (header.integer(0) != application_id)
      throw InputError(where, "this is another program's database", way_out);
    if (header.integer(1) != store_version)
      throw InputError(where,
                       fmt::format("this store has format {}, but this tcosim reads format {}",
                                   header.integer(1), store_version),
                       "use a newer tcosim, or another folder");
    return true;
  } catch (const DatabaseError& error) {
    if (!error.is_damaged) throw;
    throw InputError(where, "this is not a sweep's store, or it is damaged", way_out);
  }
}

bool has_checksums(const Database& database) {
  return database.integer("SELECT count(*) FROM sqlite_master WHERE name = 'checksums'") > 0;
}

void ensure_store(Database& database, const std::filesystem::path& path) {
  if (is_store(database, path) && has_checksums(database)) return;
  database.transact([&] {
    if (!is_store(database, path))
      database.run(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}", application_id,
                               store_version, tables));
    if (!has_checksums(database)) database.run(std::string(checksum_tables));
  });
}

std::int64_t latest_study(const Database& database) {
  return database.integer("SELECT id FROM studies ORDER BY CAST(last_run AS INTEGER) DESC");
}

}  // namespace tcosim::study
