#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tcosim/study/store/database.hpp"

// SQLite notices damage to its own structures, but not a changed bit inside a value. These checksums do.
//
// A timing carries its checksum at the end of its data. The table `checksums` has one for each study, which
// covers its rows in `variants`, `families`, `results` and `pages`, and under the study 0 one for the table
// `studies`. Each is the XOR of its rows' digests, so a change costs only the rows that it touches.
// Studies of release 0.1 have none, and are taken as they are.

namespace tcosim::study {

/// A timing as it is stored. The checksum covers the key too, so no timing passes for another's.
std::string with_checksum(const Digest& key, std::string timing);
/// The timing without its checksum; none if it is damaged.
std::optional<std::string> checked_timing(const Digest& key, std::string stored);

/// Whether this study's rows and the table `studies` are as tcosim left them.
bool matches_checksums(const Database& database, std::int64_t study);

// These belong inside a transaction.

/// Takes this study's rows and the table `studies` to be right as they are.
void renew_checksums(Database& database, std::int64_t study);
/// Runs `change`, which may touch only the study's `rows`, given as `TABLE WHERE CONDITION`.
void change_rows(Database& database, std::int64_t study, const std::string& rows,
                 const std::function<void()>& change);
/// Applies SQL's `COLUMN = VALUE` to the study's row in `studies`.
void update_study(Database& database, std::int64_t study, const std::string& assignment);

}  // namespace tcosim::study
