#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tcosim/workload/traces/request.hpp"

namespace tcosim::workload {

/// The blocks of each prompt of a trace. Two prompts have the same block only if they agree up to its end.
class PrefixBlocks {
 public:
  /// Adds the next request's blocks from a list such as `[0, 17, 18]`.
  void add(std::string_view list);
  void drop_last() { spans_.pop_back(); }
  /// Puts the requests in this order of their present indices.
  void reorder(std::span<const std::size_t> order);

  /// The power of two that gives each prompt as many blocks as it has, if there is one.
  std::optional<std::int64_t> infer_tokens(std::span<const Request> requests) const;
  /// Sets the tokens in a block, and drops each prompt's last block if it is not full.
  void set_tokens(std::int64_t tokens, std::span<const Request> requests);

  bool empty() const { return ids_.empty(); }
  std::int64_t tokens() const { return tokens_; }
  std::span<const std::uint64_t> of(std::size_t request) const {
    return std::span(ids_).subspan(spans_[request].first, spans_[request].count);
  }
  /// The mean tokens of a prompt that an earlier prompt had too: what an endless cache would save.
  double mean_shared_tokens() const { return mean_shared_tokens_; }

 private:
  struct Span {
    std::size_t first;
    std::size_t count;
  };

  std::vector<std::uint64_t> ids_;
  std::vector<Span> spans_;
  std::int64_t tokens_ = 0;
  double mean_shared_tokens_ = 0;
};

}  // namespace tcosim::workload
