#pragma once

#include <random>

#include "tcosim/engine/systemc/core_module.hpp"

namespace tcosim::engine {

/// Starts each launch, and hands its blocks to the cores in order, as their slots fall free. Persistent
/// blocks are all assigned at the start, the longest first.
class Dispatcher : public sc_core::sc_module {
 public:
  /// A `seed` other than 0 shuffles the blocks of each wave.
  Dispatcher(const sc_core::sc_module_name& name, const Engine& engine, std::span<RunningLaunch> launches,
             std::span<const std::unique_ptr<CoreModule>> cores, const MemorySystem& memory,
             std::uint64_t seed);

  /// When the last launch ended. Throws if one is deadlocked.
  Ticks end() const;

 private:
  SC_HAS_PROCESS(Dispatcher);
  void run();
  void start_launch();
  void order_blocks(std::int64_t wave);
  void deal(std::size_t slots);

  const Engine& engine_;
  std::span<RunningLaunch> launches_;
  std::span<const std::unique_ptr<CoreModule>> cores_;
  const MemorySystem& memory_;
  std::optional<std::mt19937_64> random_;
  sc_core::sc_event wake_;

  std::size_t launch_ = 0;
  /// When the current launch starts; after the last launch, when that ended.
  Ticks start_;
  bool has_started_ = false;
  std::vector<std::int64_t> blocks_;
  std::size_t next_block_ = 0;
  std::size_t slots_in_use_ = 0;
  /// Cores and their slots, by the time at which they fall free.
  std::multimap<Ticks, std::pair<std::size_t, std::size_t>> freed_;
};

}  // namespace tcosim::engine
