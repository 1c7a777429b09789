#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "tcosim/study/store/digest.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace tcosim::study {

class DatabaseError : public std::runtime_error {
 public:
  DatabaseError(const std::string& what, bool damaged) : std::runtime_error(what), is_damaged(damaged) {}

  /// Whether the file is corrupt, or not a database at all.
  bool is_damaged;
};

/// Bytes that are not text.
struct Blob {
  std::string_view bytes;
};

/// An SQLite connection, for one thread at a time. Every failure throws `DatabaseError`.
class Database {
 public:
  enum class Access : std::uint8_t { Read, Write, Create };

  class Statement {
   public:
    /// Resets the statement and binds these values, which must stay alive while it runs.
    template <class... Values>
    Statement& with(const Values&... values) {
      reset();
      [[maybe_unused]] int place = 0;
      (bind(++place, values), ...);
      return *this;
    }
    /// Steps to the next row; false if there is none.
    bool next();
    /// Stops the statement before its last row, releasing its lock on the file.
    void reset();

    std::int64_t integer(int column) const;
    /// The content of a text or blob column.
    std::string bytes(int column) const;
    /// All zeros if the column holds no digest.
    Digest digest(int column) const;
    /// A hash of the types and values of all this row's columns.
    Digest digest_of_row() const;

   private:
    friend Database;
    Statement(const Database& database, std::string_view sql);

    void bind(int place, std::int64_t value);
    void bind(int place, double value);
    void bind(int place, std::string_view text);
    void bind(int place, Blob blob);
    void bind(int place, const Digest& digest);
    void bind(int place, std::nullopt_t none);
    template <class Value>
    void bind(int place, const std::optional<Value>& value) {
      value ? bind(place, *value) : bind(place, std::nullopt);
    }

    const Database* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  };

  /// An empty path gives an in-memory database. On a file system without locks, it takes none.
  Database(const std::filesystem::path& path, Access access);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  Statement prepare(std::string_view sql) const { return {*this, sql}; }
  void run(const std::string& sql);
  /// Runs a query, and returns the first column of its first row.
  std::int64_t integer(std::string_view sql) const;

  /// Runs `write` in an exclusive transaction: all or nothing, while no other connection reads or writes.
  template <class Write>
  void transact(Write write) {
    run("BEGIN EXCLUSIVE");
    try {
      write();
      run("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

 private:
  void check(int status) const;
  void roll_back();

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

/// Whether this folder's file system supports file locks.
bool has_locks(const std::filesystem::path& folder);

}  // namespace tcosim::study
