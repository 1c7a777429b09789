#pragma once

#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// What the busiest chip of a mesh runs of a graph.
///
/// Each logical axis shrinks to its local size, and with it every size, shape and count of work. Shardings
/// then flow forward: a result is split if its shape has a split axis, and a partial sum if the operator sums
/// over one. Where a `Reshard` operator asks for another sharding than its input has, a collective takes its
/// place:
///
///   has                     asks for                 becomes
///   a partial sum           all of it                all-reduce
///   a partial sum           a tensor-parallel part   reduce-scatter
///   a tensor-parallel part  all of it                all-gather
///   tokens by sequence      tokens by expert         dispatch between the tensor-parallel groups
///   tokens by expert        tokens by sequence       combine
///   anything                the next pipeline stage  send
///
/// A `Reshard` whose `axis` is that of context parallelism becomes a reduce-scatter if it asks for a part of
/// the sequence, and an all-gather otherwise.
///
/// The sizes of collectives count elements until `Numerics::apply` gives them types.
OperatorGraph shard(OperatorGraph graph, const Mesh& mesh);

/// Asks for a value of this shape to have a sharding. Its collective is named after `name`.
Operator reshard(std::string name, const ValueShape& shape, const Sharding& wanted = {});

}  // namespace tcosim::workload
