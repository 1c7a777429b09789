#pragma once

#include <vector>

#include "tcosim/engine/fast/concrete_launch.hpp"

namespace tcosim::engine {

/// Derives DRAM traffic from a launch's accesses and the order of its blocks.
///
/// Work forms nested boxes: one step of the blocks that run together, all their steps, a band of the grid,
/// then each axis in turn. A box fetches its footprint once, if what is touched between two uses of the same
/// data fits on chip. Misses rise linearly from 3/4 to 5/4 of the usable capacity.
/// Transfers that each want part of a granule (a sector) fetch it once between them.
/// Blocks that drift spread over a stretch of their wave's data, and fetch it once more for each cacheful.
///
/// Where each die has a cache of its own, it runs neighbouring blocks, and the same method gives what passes
/// that one.
///
/// Example: 8 x 16 blocks of a GEMM request 128 tiles of each operand at a step, and fetch 8 and 16.
/// Gathered rows count as distinct until they are as many as their table has.
/// Not modelled: associativity, partitions.
class CacheModel {
 public:
  /// Finds how much of each tensor never reaches DRAM: warm data, and workspaces that stay on chip.
  void find_exposures(const kernel::Program& program, const hardware::Architecture& chip,
                      const kernel::Evaluator& values, std::span<const ConcreteLaunch> launches);
  /// Sets `sharers` and `least_dram_share`, which do not depend on how many blocks run together.
  void find_compulsory(const kernel::Program& program, const hardware::Architecture& chip,
                       kernel::Evaluator& values, ConcreteLaunch& bound);
  /// Sets the shares that miss each cache, after `find_compulsory`.
  void find_traffic(const kernel::Program& program, const hardware::Architecture& chip,
                    kernel::Evaluator& values, ConcreteLaunch& bound);

 private:
  using Box = std::array<std::int64_t, kernel::rank_limit>;
  struct Reach {
    std::array<kernel::Interval, kernel::rank_limit> hull;
    /// Elements touched, rounded up to whole granules.
    double elements;
    /// Distinct elements for each one requested.
    double novelty;
    /// The indices on which its place depends.
    kernel::SymbolSet indices;
  };

  /// One level of cache: `count` caches of `capacity` bytes, and where a transfer notes the share that misses
  /// them.
  struct Level {
    double capacity;
    std::int64_t count;
    double Transfer::* passed;
  };

  /// `together` blocks share one of the level's caches at a time.
  void find_misses(const kernel::Program& program, kernel::Evaluator& values, ConcreteLaunch& bound,
                   std::int64_t together, const Level& level);
  /// Fills `reaches_`, and returns the bytes touched.
  double measure(const kernel::Program& program, kernel::Evaluator& values, const ConcreteLaunch& bound,
                 const Box& box, bool all_steps);
  double volume_of(const kernel::Program& program, const kernel::Evaluator& values, const Transfer& transfer,
                   const Reach& reach) const;
  void merge_overlaps(const kernel::Program& program, const kernel::Evaluator& values,
                      const ConcreteLaunch& bound);

  /// The share of each tensor's traffic that may reach DRAM at all.
  std::vector<double> exposures_;
  double granule_ = 1;
  std::vector<Reach> reaches_;
  std::vector<double> previous_;
  std::vector<double> first_;
};

/// The bytes of a whole tensor.
double tensor_bytes(const kernel::Program& program, const kernel::Evaluator& values, std::size_t tensor);

}  // namespace tcosim::engine
