#include "tcosim/workload/traces/request_trace.hpp"

namespace tcosim::workload {

RequestTrace::RequestTrace(std::vector<Request> requests, PrefixBlocks blocks)
    : owner_(std::make_shared<const std::vector<Request>>(std::move(requests))), requests_(*owner_) {
  if (empty()) return;
  if (!blocks.empty()) blocks_ = std::make_shared<const PrefixBlocks>(std::move(blocks));
  for (const Request& request : requests_) {
    mean_prompt_tokens_ += request.prompt_tokens;
    mean_output_tokens_ += request.output_tokens;
    if (request.prompt_tokens + request.output_tokens > longest_.prompt_tokens + longest_.output_tokens)
      longest_ = request;
  }
  mean_prompt_tokens_ /= static_cast<double>(size());
  mean_output_tokens_ /= static_cast<double>(size());
}

}  // namespace tcosim::workload
