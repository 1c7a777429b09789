#pragma once

#include <filesystem>

#include "tcosim/report/report.hpp"

namespace tcosim {

/// Makes the folder for a sweep's results. Throws if writing them would replace files that no sweep wrote.
void prepare_result_folder(const std::filesystem::path& folder);

/// Writes `ranking.json` and `ranking.csv`. Each appears whole or not at all.
void write_results(const std::filesystem::path& folder, const Report& report);

}  // namespace tcosim
