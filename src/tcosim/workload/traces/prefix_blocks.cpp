#include "tcosim/workload/traces/prefix_blocks.hpp"

#include <algorithm>

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_set.hpp>

namespace tcosim::workload {

void PrefixBlocks::add(std::string_view list) {
  constexpr std::string_view between = "[](), ;|\t\"'";
  const std::size_t first = ids_.size();
  std::size_t chain = 0;
  for (std::size_t at = list.find_first_not_of(between); at != std::string_view::npos;) {
    const std::size_t end = list.find_first_of(between, at);
    boost::hash_combine(chain, std::hash<std::string_view>{}(list.substr(at, end - at)));
    ids_.push_back(chain);
    at = list.find_first_not_of(between, end);
  }
  spans_.push_back({first, ids_.size() - first});
}

void PrefixBlocks::reorder(std::span<const std::size_t> order) {
  const std::vector<Span> before = spans_;
  std::ranges::transform(order, spans_.begin(), [&](std::size_t index) { return before[index]; });
}

std::optional<std::int64_t> PrefixBlocks::infer_tokens(std::span<const Request> requests) const {
  // Most traces list a last block that is not full, and some leave it out.
  for (const bool lists_partial : {true, false}) {
    for (std::int64_t tokens = 1; tokens <= context_limit; tokens *= 2) {
      const auto fits = [&](const Span& blocks, const Request& request) {
        return blocks.count == 0 ||
               std::cmp_equal(blocks.count,
                              (request.prompt_tokens + (lists_partial ? tokens - 1 : 0)) / tokens);
      };
      if (std::ranges::equal(spans_, requests, fits)) return tokens;
    }
  }
  return std::nullopt;
}

void PrefixBlocks::set_tokens(std::int64_t tokens, std::span<const Request> requests) {
  tokens_ = tokens;
  std::size_t listed = 0;
  boost::unordered_set<std::uint64_t> distinct;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    listed += spans_[i].count = std::min<std::size_t>(spans_[i].count, requests[i].prompt_tokens / tokens);
    distinct.insert(of(i).begin(), of(i).end());
  }
  mean_shared_tokens_ = static_cast<double>(listed - distinct.size()) * tokens / requests.size();
}

}  // namespace tcosim::workload
