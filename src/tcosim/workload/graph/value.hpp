#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <span>

#include "tcosim/support/base/element_type.hpp"
#include "tcosim/workload/graph/mesh.hpp"

namespace tcosim::workload {

/// A logical axis of a graph, such as its attention heads, which a mesh may split.
using AxisId = std::uint32_t;

/// A size that knows which logical axes it grows with, so that sharding can work out each chip's part. A
/// fused QKV matmul has `heads * 128 + kv_heads * 256` columns. Any integer is an extent that nothing splits.
class Extent {
 public:
  struct Term {
    AxisId axis;
    std::int64_t times;
  };

  Extent(std::int64_t whole = 0) : whole_(whole) {}
  static Extent along(AxisId axis, std::int64_t whole);

  /// The unsharded size.
  std::int64_t whole() const { return whole_; }
  std::span<const Term> terms() const { return {terms_.data(), count_}; }

  /// The sum may depend on at most two axes.
  friend Extent operator+(Extent a, const Extent& b);
  friend Extent operator*(Extent a, std::int64_t factor);
  friend Extent operator*(std::int64_t factor, const Extent& a) { return a * factor; }

 private:
  std::int64_t whole_;
  std::array<Term, 2> terms_{};
  std::uint8_t count_ = 0;
};

/// A shape of up to three dimensions. Higher ranks merge their leading dimensions; rank 0 means no tensor.
class ValueShape {
 public:
  ValueShape() = default;
  ValueShape(std::initializer_list<Extent> dims);

  std::span<Extent> dims() { return {sides_.data(), rank_}; }
  std::span<const Extent> dims() const { return {sides_.data(), rank_}; }
  double elements() const;

 private:
  std::array<Extent, 3> sides_;
  std::uint8_t rank_ = 0;
};

/// `State` belongs to a request and outlives a step, as the KV cache does.
enum class ValueRole : std::uint8_t { Activation, Weight, State };

/// How a value is distributed over a mesh. By default it is replicated on every chip.
struct Sharding {
  /// The axes along which each chip has only a part.
  EnumArray<MeshAxis, bool> is_split;
  /// Whether each tensor-parallel chip holds only a partial sum.
  bool is_partial = false;

  static Sharding split_along(MeshAxis axis) {
    Sharding sharding;
    sharding.is_split[axis] = true;
    return sharding;
  }
  bool operator==(const Sharding&) const = default;
};

/// A tensor that an operator produces or holds. In a sharded graph, its shape is that of one chip's shard.
struct Value {
  ValueShape shape;
  ValueRole role = ValueRole::Activation;
  /// If unset, the type that the job's `Numerics` give to its role.
  std::optional<ElementType> dtype;
  Sharding sharding;

  double elements() const { return shape.elements(); }
};

}  // namespace tcosim::workload
