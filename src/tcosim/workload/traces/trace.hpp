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
  /// At least one, in order of arrival, with the first at 0. With lengths only, all are at 0.
  RequestTrace requests;
  /// For results: the columns and the unit that were read, the span, and the rows that were left out.
  std::vector<std::string> notes;
};

/// Reads a table with a header, or JSON lines: the tokens of each prompt and output, and perhaps when it
/// arrived. It holds only a few MiB of the file's text at a time.
///
/// A row whose prompt or output has 0 tokens is left out, as that is how logs record a request that failed.
/// So are comments and totals.
TraceFile read_trace(const std::filesystem::path& path, const TraceFormat& format = {});

/// Reads each trace once, however many workloads and variants of a study name it.
class TraceCache {
 public:
  const TraceFile& read(const InputPath& input, const TraceFormat& format);

 private:
  std::map<std::pair<std::filesystem::path, TraceFormat>, TraceFile> traces_;
};

}  // namespace tcosim::workload
