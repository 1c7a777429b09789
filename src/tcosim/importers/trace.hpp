#pragma once

#include <filesystem>
#include <vector>

#include "tcosim/workload/request.hpp"

namespace tcosim {

inline constexpr std::size_t request_limit = 1'000'000;

/// Reads a table with a header, or JSON lines: the tokens of each prompt and output, and perhaps when it
/// arrived. The result is sorted by arrival, and the first is at 0; with lengths only, all are.
///
/// A row whose prompt or output has 0 tokens is left out, as that is how logs record a request that failed.
/// At least one request is returned.
std::vector<Request> read_trace(const std::filesystem::path& path);

}  // namespace tcosim
