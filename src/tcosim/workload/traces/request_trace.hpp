#pragma once

#include <compare>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/workload/traces/prefix_blocks.hpp"
#include "tcosim/workload/traces/request.hpp"

namespace tcosim::workload {

enum class TimeUnit : std::uint8_t { Auto, Second, Millisecond, Microsecond, Nanosecond, Minute, Hour, Day };
constexpr auto names_of(TimeUnit /*unused*/) {
  return name_list("auto", "s", "ms", "us", "ns", "min", "h", "day");
}

enum class DateOrder : std::uint8_t { Auto, MonthFirst, DayFirst, YearFirst };
constexpr auto names_of(DateOrder /*unused*/) { return name_list("auto", "mdy", "dmy", "ymd"); }

/// The workload's `trace_*` keys. The reader infers whatever is empty or `Auto`.
struct TraceFormat {
  std::string time_column;
  std::string gap_column;
  std::string prompt_column;
  std::string output_column;
  TimeUnit time_unit = TimeUnit::Auto;
  DateOrder date_order = DateOrder::Auto;
  std::optional<std::int64_t> block_tokens;

  auto operator<=>(const TraceFormat&) const = default;
};

/// Requests in order of arrival. Copies share them, so a job with a large trace is cheap to copy.
class RequestTrace {
 public:
  RequestTrace() = default;
  explicit RequestTrace(std::vector<Request> requests, PrefixBlocks blocks = {});

  const Request* begin() const { return requests_.data(); }
  const Request* end() const { return requests_.data() + requests_.size(); }
  std::size_t size() const { return requests_.size(); }
  bool empty() const { return requests_.empty(); }
  const Request& operator[](std::size_t index) const { return requests_[index]; }
  const Request& front() const { return requests_.front(); }
  const Request& back() const { return requests_.back(); }

  // The means are precomputed, because a search needs them for every plan.
  double mean_prompt_tokens() const { return mean_prompt_tokens_; }
  double mean_output_tokens() const { return mean_output_tokens_; }
  /// The first request with the most tokens, prompt and output together.
  const Request& longest() const { return longest_; }
  /// The blocks that show which prompts share a prefix; null if the trace has none.
  const PrefixBlocks* blocks() const { return blocks_.get(); }

 private:
  std::shared_ptr<const std::vector<Request>> owner_;
  std::span<const Request> requests_;
  std::shared_ptr<const PrefixBlocks> blocks_;
  double mean_prompt_tokens_ = 0;
  double mean_output_tokens_ = 0;
  Request longest_;
};

}  // namespace tcosim::workload
