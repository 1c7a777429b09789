#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>

#include "tcosim/support/base/enum_names.hpp"

namespace tcosim::workload {

enum class MeshAxis : std::uint8_t { Tensor, Expert, Context, Pipeline, Data };
constexpr auto names_of(MeshAxis /*unused*/) {
  return name_list("tensor", "expert", "context", "pipeline", "data");
}

/// A parallelism plan: the number of chips along each named axis.
///
/// `tensor` chips split each weight matrix and the attention heads. The experts are spread over `expert`
/// chips: those of one tensor-parallel group, or of several groups that then exchange tokens (data-parallel
/// attention). `context` copies of those split the tokens of each sequence, and its KV cache. Each of the
/// `pipeline` stages has some of the layers, and there are `data` data-parallel replicas of all that.
struct Mesh {
  std::int64_t tensor = 1;
  std::int64_t expert = 1;
  std::int64_t pipeline = 1;
  std::int64_t data = 1;
  std::int64_t context = 1;

  std::int64_t size(MeshAxis axis) const {
    return EnumArray<MeshAxis, std::int64_t>{{tensor, expert, context, pipeline, data}}[axis];
  }
  /// The tensor-parallel groups over which one set of experts spreads.
  std::int64_t groups() const { return std::max<std::int64_t>(1, expert / tensor); }
  /// Batches in flight at once: one for each pipeline stage of each group of each data-parallel replica.
  std::int64_t batches_in_flight() const { return groups() * pipeline * data; }
  std::int64_t chips() const { return tensor * context * batches_in_flight(); }

  auto operator<=>(const Mesh&) const = default;
};

/// "8 chips (tensor 4, pipeline 2)"
std::string describe(const Mesh& mesh);

}  // namespace tcosim::workload
