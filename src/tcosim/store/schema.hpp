#pragma once

#include "tcosim/store/database.hpp"

namespace tcosim {

inline constexpr std::int64_t store_version = 1;

/// Whether it is a store, and not an empty file. Throws `InputError` if it is anything else, or too new.
bool is_store(const Database& database, const std::filesystem::path& path);

/// The same, but makes an empty file a store.
void ensure_store(Database& database, const std::filesystem::path& path);

}  // namespace tcosim
