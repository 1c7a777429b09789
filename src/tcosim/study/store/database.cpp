#include "tcosim/study/store/database.hpp"

#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include "tcosim/support/base/packet.hpp"

namespace tcosim::study {
namespace {

/// The busy timeout is long because another run may be merging millions of rows.
constexpr int patience_ms = 300'000;

}  // namespace

bool has_locks(const std::filesystem::path& folder) {
  // Probe the folder, not the database: closing a file would drop this process's locks on it.
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return true;
  struct flock probe{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  const bool answers = fcntl(descriptor, F_GETLK, &probe) == 0;
  close(descriptor);
  return answers;
}

Database::Database(const std::filesystem::path& path, Access access)
    : name_(path.string()), handle_(nullptr, sqlite3_close_v2) {
  // The path is made absolute because SQLite treats some relative names specially.
  const std::filesystem::path file = path.empty() ? ":memory:" : std::filesystem::absolute(path);
  const int flags = access == Access::Read    ? SQLITE_OPEN_READONLY
                    : access == Access::Write ? SQLITE_OPEN_READWRITE
                                              : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX,
                                     path.empty() || has_locks(file.parent_path()) ? nullptr : "unix-none");
  handle_.reset(handle);
  check(status);
  sqlite3_busy_timeout(handle, patience_ms);
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const bool is_damaged = status == SQLITE_NOTADB || status == SQLITE_CORRUPT;
  throw DatabaseError(fmt::format("{}: {}{}", name_, sqlite3_errmsg(handle_.get()),
                                  is_damaged ? "; move the damaged file away, and run the sweep again" : ""),
                      is_damaged);
}

void Database::run(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::roll_back() { sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

std::int64_t Database::integer(std::string_view sql) const {
  Statement statement = prepare(sql);
  return statement.next() ? statement.integer(0) : 0;
}

Database::Statement::Statement(const Database& database, std::string_view sql)
    : database_(&database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  database.check(
      sqlite3_prepare_v2(database.handle_.get(), sql.data(), static_cast<int>(sql.size()), &handle, nullptr));
  handle_.reset(handle);
}

bool Database::Statement::next() {
  const int status = sqlite3_step(handle_.get());
  database_->check(status);
  return status == SQLITE_ROW;
}

void Database::Statement::reset() { sqlite3_reset(handle_.get()); }

std::int64_t Database::Statement::integer(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

std::string Database::Statement::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return start == nullptr ? "" : std::string(start, sqlite3_column_bytes(handle_.get(), column));
}

Digest Database::Statement::digest(int column) const {
  Digest digest;
  if (const std::string stored = bytes(column); stored.size() == sizeof digest.words)
    std::memcpy(digest.words.data(), stored.data(), sizeof digest.words);
  return digest;
}

Digest Database::Statement::digest_of_row() const {
  Packet row;
  for (int column = 0; column < sqlite3_column_count(handle_.get()); ++column) {
    const int type = sqlite3_column_type(handle_.get(), column);
    row.put(type);
    if (type == SQLITE_FLOAT) {
      row.put(sqlite3_column_double(handle_.get(), column));
    } else if (type == SQLITE_INTEGER) {
      row.put(integer(column));
    } else {
      row.put(Digest::of(bytes(column)));
    }
  }
  return Digest::of(row.bytes());
}

void Database::Statement::bind(int place, std::int64_t value) {
  database_->check(sqlite3_bind_int64(handle_.get(), place, value));
}

void Database::Statement::bind(int place, double value) {
  database_->check(sqlite3_bind_double(handle_.get(), place, value));
}

void Database::Statement::bind(int place, std::string_view text) {
  database_->check(sqlite3_bind_text64(handle_.get(), place, text.empty() ? "" : text.data(), text.size(),
                                       SQLITE_STATIC, SQLITE_UTF8));
}

void Database::Statement::bind(int place, Blob blob) {
  database_->check(
      sqlite3_bind_blob64(handle_.get(), place, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC));
}

void Database::Statement::bind(int place, const Digest& digest) {
  database_->check(
      sqlite3_bind_blob(handle_.get(), place, digest.words.data(), sizeof digest.words, SQLITE_STATIC));
}

void Database::Statement::bind(int place, std::nullopt_t /*none*/) {
  database_->check(sqlite3_bind_null(handle_.get(), place));
}

}  // namespace tcosim::study
