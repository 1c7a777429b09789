#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/traces/request.hpp"

namespace tcosim::workload {

/// Such a file may hold the text of every answer.
inline constexpr int bench_result_mebibytes = 512;

/// One run, as `vllm bench serve --save-result` records it.
struct BenchResult {
  Location where;
  /// Every number and text at the top level, `--metadata` included.
  std::map<std::string, std::string> fields;
  /// Requests each second, unless they were sent as fast as the server took them; and the most at once, if
  /// limited.
  std::optional<double> rate;
  std::optional<std::int64_t> concurrency;
  /// The requests that succeeded, and their tokens.
  std::int64_t completed = 0;
  std::int64_t prompt_tokens = 0;
  std::int64_t output_tokens = 0;
  /// Those requests, with `--save-detailed`.
  std::vector<Request> detailed;
  bool has_times = false;

  /// The requests in order of arrival. What the file lacks is made up from its totals and its rate, as
  /// `source` then says.
  std::vector<Request> requests(std::string& source) const;
};

/// Whether a file that starts like this holds such results.
bool is_bench_result(std::string_view start);

/// Reads one result, or several in a row as `--append-result` writes them.
std::vector<BenchResult> parse_bench_results(const SourceFile& file);

}  // namespace tcosim::workload
