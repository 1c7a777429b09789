#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tcosim/support/base/input_path.hpp"
#include "tcosim/workload/traces/request_trace.hpp"

namespace tcosim::workload {

inline constexpr std::size_t trace_line_limit = 50'000'000;

struct TraceFile {
  /// At least one request, sorted by arrival, with the first at time 0. Without a time column, all are at 0.
  RequestTrace requests;
  /// Notes for the user: the columns and time unit that were used, the time span, and the skipped rows.
  std::vector<std::string> notes;
  /// The clients of a benchmark's closed loop.
  std::optional<std::int64_t> concurrency;
};

/// Reads a trace from CSV with a header, or from JSON lines: each request's prompt and output tokens, and
/// optionally its arrival time. It streams the file, holding only a few MiB of text at a time.
///
/// A row with 0 prompt or output tokens is skipped, as that is how logs record a failed request. So are
/// comments and totals. It also takes the result of a benchmark (bench_result.hpp).
TraceFile read_trace(const std::filesystem::path& path, const TraceFormat& format = {});

/// Reads each trace once, however many workloads and variants of a study name it.
class TraceCache {
 public:
  const TraceFile& read(const InputPath& input, const TraceFormat& format);

 private:
  std::map<std::pair<std::filesystem::path, TraceFormat>, TraceFile> traces_;
};

}  // namespace tcosim::workload
