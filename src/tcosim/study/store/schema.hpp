#pragma once

#include "tcosim/study/store/database.hpp"

namespace tcosim::study {

inline constexpr std::int64_t store_version = 1;

/// True for a store, false for an empty file. Throws `InputError` for anything else, or for a newer format.
bool is_store(const Database& database, const std::filesystem::path& path);

/// Like `is_store`, but initialises an empty file, and adds the tables that a store of release 0.1 lacks.
void ensure_store(Database& database, const std::filesystem::path& path);

/// Whether a store has the tables `checksums` and `outputs`.
bool has_checksums(const Database& database);

/// The id of the study that the store's folder holds, or 0 if none has run.
std::int64_t latest_study(const Database& database);

}  // namespace tcosim::study
