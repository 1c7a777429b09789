#pragma once

#include <functional>
#include <span>

#include "tcosim/workload/job/job.hpp"
#include "tcosim/workload/traces/request.hpp"

namespace tcosim::system {

/// The blocks at the start of a prompt that other prompts may have too.
struct Prefix {
  std::span<const std::uint64_t> blocks;
  std::int64_t tokens_each = 0;
  /// Blocks are the same only within one turn of a trace that is played several times.
  std::uint64_t turn = 0;

  std::uint64_t key(std::size_t block) const { return blocks[block] + turn; }
};

/// Requests in their order of arrival. Each is made when it is asked for, so that a trace of millions is
/// never copied. A stream refers to its trace, which must outlive it.
struct RequestStream {
  std::size_t size = 0;
  std::function<workload::Request(std::size_t)> at;

  /// Null if no prompts share a prefix.
  std::function<Prefix(std::size_t)> prefix;
};

/// The lengths that a job's requests cycle through if it has no trace. Their means are the job's.
/// Answers vary by at least `least_spread`.
std::vector<workload::Request> made_up_lengths(const workload::Job& job, double least_spread = 0);

/// Gives a stream that cycles through the job's requests their prefixes.
RequestStream with_prefixes(RequestStream requests, const workload::Job& job);

/// `count` requests that cycle through `lengths`, and keep the arrival times that they have there.
RequestStream stream_of(std::span<const workload::Request> lengths, std::size_t count);

/// `count` requests that cycle through `lengths`, as a Poisson process whose mean rate, over these requests,
/// is exactly `rate` each second.
RequestStream poisson_arrivals(std::span<const workload::Request> lengths, std::size_t count, double rate,
                               std::int64_t seed);

/// Likewise, at equal intervals.
RequestStream even_arrivals(std::span<const workload::Request> lengths, std::size_t count, double rate);

/// A trace whose mean rate is scaled to `rate`, played `turns` times over.
RequestStream at_rate(std::span<const workload::Request> trace, double rate, std::size_t turns);

}  // namespace tcosim::system
