#include "tcosim/study/store/checksums.hpp"

#include <fmt/format.h>

#include "tcosim/study/store/schema.hpp"
#include "tcosim/support/base/packet.hpp"

namespace tcosim::study {
namespace {

/// The study id under which the checksum of the table `studies` is kept.
constexpr std::int64_t all_studies = 0;

Digest operator^(const Digest& one, const Digest& other) {
  return {{one.words[0] ^ other.words[0], one.words[1] ^ other.words[1]}};
}

Digest digest_of_rows(const Database& database, const std::string& rows) {
  Digest sum;
  for (auto row = database.prepare("SELECT * FROM " + rows); row.next();) sum = sum ^ row.digest_of_row();
  return sum;
}

Digest actual_checksum(const Database& database, std::int64_t study) {
  if (study == all_studies)
    return digest_of_rows(database, "studies WHERE id IN (SELECT study FROM checksums)");
  Digest sum;
  for (const char* table : {"variants", "families", "results", "pages"})
    sum = sum ^ digest_of_rows(database, fmt::format("{} WHERE study = {}", table, study));
  return sum;
}

std::optional<Digest> stored_checksum(const Database& database, std::int64_t study) {
  auto row = database.prepare("SELECT checksum FROM checksums WHERE study = ?");
  return row.with(study).next() ? std::optional(row.digest(0)) : std::nullopt;
}

void store_checksum(Database& database, std::int64_t study, const Digest& checksum) {
  database.prepare("INSERT OR REPLACE INTO checksums VALUES (?, ?)").with(study, checksum).next();
}

}  // namespace

std::string with_checksum(const Digest& key, std::string timing) {
  const Digest checksum = Digest::of(timing) ^ key;
  Packet stored(std::move(timing));
  stored.put(checksum);
  return std::move(stored.bytes());
}

std::optional<std::string> checked_timing(const Digest& key, std::string stored) {
  if (stored.size() < sizeof(Digest)) return std::nullopt;
  const std::size_t size = stored.size() - sizeof(Digest);
  Digest checksum;
  Packet(stored.substr(size)).get(checksum);
  stored.resize(size);
  if (checksum != (Digest::of(stored) ^ key)) return std::nullopt;
  return stored;
}

bool matches_checksums(const Database& database, std::int64_t study) {
  const auto matches = [&](std::int64_t id) {
    const std::optional<Digest> stored = stored_checksum(database, id);
    return !stored || *stored == actual_checksum(database, id);
  };
  return !has_checksums(database) || (matches(all_studies) && matches(study));
}

void renew_checksums(Database& database, std::int64_t study) {
  for (const std::int64_t id : {study, all_studies})
    store_checksum(database, id, actual_checksum(database, id));
}

void change_rows(Database& database, std::int64_t study, const std::string& rows,
                 const std::function<void()>& change) {
  const Digest others = stored_checksum(database, study).value_or(Digest{}) ^ digest_of_rows(database, rows);
  change();
  store_checksum(database, study, others ^ digest_of_rows(database, rows));
}

void update_study(Database& database, std::int64_t study, const std::string& assignment) {
  change_rows(database, all_studies, fmt::format("studies WHERE id = {}", study),
              [&] { database.run(fmt::format("UPDATE studies SET {} WHERE id = {}", assignment, study)); });
}

}  // namespace tcosim::study
