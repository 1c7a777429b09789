#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "tcosim/engine/power/load.hpp"
#include "tcosim/engine/tuner/backend.hpp"
#include "tcosim/support/base/hash.hpp"
#include "tcosim/system/memory/placement.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::system {

/// The lowered kernels of one operator, for one shape and one placement of its tensors.
struct CompiledCall {
  /// Keeps a user's kernel alive, since its address is a cache key.
  std::shared_ptr<const kernel::Kernel> own_kernel;
  std::vector<engine::Unscheduled> kernels;
  /// The call that first quantises a matmul's input to a narrower type; null if there is none.
  const CompiledCall* quantise = nullptr;
};

/// A graph's placed operators, each with its kernels; a collective has none.
using CompiledGraph = std::vector<std::pair<PlacedOperator, const CompiledCall*>>;

/// All that one of a transformer's compiled graphs depends on, besides the `CodeTarget`.
struct GraphKey {
  std::shared_ptr<const workload::Transformer> model;
  workload::Numerics numerics;
  workload::Routing routing;
  /// The server's `attention_rotates`, `fuses_quantising` and `fused_all_reduce`.
  std::tuple<bool, bool, double> fusions;
  /// The shape of the pass, and the sizes of the mesh.
  std::array<std::int64_t, 10> sizes{};

  bool operator==(const GraphKey&) const = default;
  /// Hashes only the sizes, since they are what differs most often.
  struct Hash {
    std::size_t operator()(const GraphKey& key) const noexcept {
      std::uint64_t hash = 0;
      for (const std::int64_t size : key.sizes) mix(hash, size);
      return hash;
    }
  };
};

template <class Value>
using ByGraph = std::unordered_map<GraphKey, Value, GraphKey::Hash>;

/// What all chips whose `CodeTarget`s lower alike share: programs, and candidates that have not been bound.
class SharedPrograms {
 public:
  explicit SharedPrograms(const engine::SuitedSoftware& software) : backend_(software, true) {}

  const engine::Backend& backend() const { return backend_; }
  /// Null unless some chip's `SharedCode` still holds them.
  std::shared_ptr<const engine::CandidateSet> find(const engine::Unscheduled& kernel);
  void keep(const engine::Unscheduled& kernel, const std::shared_ptr<const engine::CandidateSet>& unbound);

 private:
  using Call = std::pair<const engine::Executable*, kernel::SymbolValues>;
  static Call call_of(const engine::Unscheduled& kernel);

  engine::Backend backend_;
  std::mutex guard_;
  std::map<Call, std::weak_ptr<const engine::CandidateSet>> unbound_;
};

/// What all chips with one `CodeTarget` and the same routines share: calls, candidate schedules and graphs.
class SharedCode {
 public:
  /// Without `is_reused`, it caches only what one chip needs: no candidate sets or graphs.
  SharedCode(std::shared_ptr<SharedPrograms> programs, bool is_reused)
      : programs_(std::move(programs)), is_reused_(is_reused) {}

  const std::shared_ptr<SharedPrograms>& programs() const { return programs_; }

  /// With `is_input_quantised`, the kernel before has done the quantising that a narrow matmul needs.
  Feasible<const CompiledCall*> compile(const hardware::Architecture& chip, const workload::Operator& op,
                                        const kernel::LoweringOptions& structure,
                                        bool is_input_quantised = false);
  /// The fastest schedule for one of a compiled call's kernels.
  Feasible<engine::Mapping> search(const engine::Unscheduled& kernel, const hardware::Machine& machine,
                                   engine::Engine& engine);

  std::shared_ptr<const CompiledGraph> find(const GraphKey& key);
  void keep(const GraphKey& key, std::shared_ptr<const CompiledGraph> graph);

  /// About how much memory it holds.
  std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<SharedPrograms> programs_;
  bool is_reused_;
  std::atomic<std::size_t> bytes_ = 0;
  std::mutex guard_;
  std::map<std::tuple<const kernel::Kernel*, kernel::Sizes, kernel::LoweringOptions, bool, bool>,
           CompiledCall, std::less<>>
      calls_;
  std::unordered_map<const engine::Unscheduled*, engine::KnownCandidates> candidates_;
  ByGraph<std::shared_ptr<const CompiledGraph>> graphs_;
};

/// At which clocks to time a call: the nominal one, or all of `Load::periods`, which only throttling needs.
enum class Clocks : std::uint8_t { Own, All };

/// One call under its best schedules. Its load has no energy, which depends on more of the chip than its time
/// does.
struct CallTime {
  const engine::KernelSequence* plan = nullptr;
  engine::Load load;
  engine::Activity activity;
};

/// What all chips with one microarchitecture, one memory system and the same routines share: schedules and
/// their times.
class SharedTimes {
 public:
  /// With `frozen`, it searches nothing, but executes the schedules that `frozen` has chosen.
  SharedTimes(std::shared_ptr<SharedCode> code, std::shared_ptr<SharedTimes> frozen = nullptr)
      : code_(std::move(code)), frozen_(std::move(frozen)) {}

  const std::shared_ptr<SharedCode>& code() const { return code_; }
  Feasible<CallTime> time(const CompiledCall& call, const hardware::Machine& machine, Clocks clocks,
                          engine::Engine& engine);

 private:
  struct Entry {
    engine::KernelSequence plan;
    CallTime time;
    Clocks clocks = Clocks::Own;
  };

  Feasible<engine::KernelSequence> plan_of(const CompiledCall& call, const hardware::Machine& machine,
                                           engine::Engine& engine);

  std::shared_ptr<SharedCode> code_;
  std::shared_ptr<SharedTimes> frozen_;
  std::mutex guard_;
  std::unordered_map<const CompiledCall*, Entry> entries_;
};

/// The one cache of kernels and their times. Designs, workloads and threads may share it, and no result
/// depends on what it holds. Its keys are the chip's own structs, so a member that is added to one is part of
/// the key at once. Failures are not cached, since their messages name a chip.
class KernelCache {
 public:
  /// It keeps the code of the `most_cores` latest `CodeTarget`s, in about `most_bytes`. By default it keeps
  /// nothing.
  explicit KernelCache(std::size_t most_cores = 0, std::size_t most_bytes = 0)
      : most_cores_(most_cores), most_bytes_(most_bytes) {}

  /// The result stays valid after the cache has dropped it. The software must outlive both.
  std::shared_ptr<SharedTimes> times_for(const hardware::Architecture& chip,
                                         const engine::SuitedSoftware& software);

 private:
  struct ChipEntry {
    hardware::Microarchitecture compute;
    hardware::MemorySystem memory;
    std::shared_ptr<SharedTimes> times;
  };
  struct CoreEntry {
    engine::CodeTarget target;
    std::vector<const engine::Routine*> routines;
    std::shared_ptr<SharedCode> code;
    std::list<ChipEntry> chips;
  };

  std::size_t most_cores_;
  std::size_t most_bytes_;
  std::mutex guard_;
  /// The most recently used comes first, here and in each entry's `chips`.
  std::list<CoreEntry> cores_;
};

}  // namespace tcosim::system
