#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tcosim/study/store/database.hpp"

// SQLite notices damage to its own structures, but not a changed bit inside a value. These checksums do.
//
// A timing carries its checksum at the end of its data. The table `checksums` has one per study, covering its
// rows in `variants`, `families`, `results` and `pages`, and one under study id 0 for the table `studies`.
// Each is the XOR of its rows' digests, so an update rehashes only the rows that it touches. Studies stored
// by release 0.1 have no checksums, and are trusted.

namespace tcosim::study {

/// Appends the checksum to a timing. It covers the key too, so a timing under the wrong key is detected.
std::string with_checksum(const Digest& key, std::string timing);
/// The timing without its checksum; none if it is damaged.
std::optional<std::string> checked_timing(const Digest& key, std::string stored);

/// Whether this study's rows and the table `studies` are as tcosim left them.
bool matches_checksums(const Database& database, std::int64_t study);

// Call the following inside a transaction.

/// Recomputes the checksums of this study's rows and of the table `studies`, trusting their content.
void renew_checksums(Database& database, std::int64_t study);
/// Runs `change` and updates the study's checksum. `change` may touch only `rows`: `TABLE WHERE CONDITION`.
void change_rows(Database& database, std::int64_t study, const std::string& rows,
                 const std::function<void()>& change);
/// Applies SQL's `COLUMN = VALUE` to the study's row in `studies`.
void update_study(Database& database, std::int64_t study, const std::string& assignment);

}  // namespace tcosim::study
