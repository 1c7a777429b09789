#pragma once

#include <atomic>
#include <memory>

#include "tcosim/engine/fast/cheap_bound.hpp"
#include "tcosim/engine/fast/engine.hpp"

namespace tcosim::engine {

struct KnobChoices {
  kernel::SymbolId id;
  std::vector<std::int64_t> values;
};
/// Every combination of these values, and of the usual candidates for the other knobs.
using MenuEntry = std::vector<KnobChoices>;
using Menu = std::vector<MenuEntry>;

/// What binding has shown about the candidates of a set, each of which is bound only once a search finds that
/// it could win. Threads may share it.
class BoundCandidates {
 public:
  /// A lower bound for each launch; none if the candidate does not fit.
  using Launches = std::vector<TimeLowerBound>;

  explicit BoundCandidates(std::size_t count) : entries_(count) {}
  BoundCandidates(const BoundCandidates&) = delete;
  BoundCandidates& operator=(const BoundCandidates&) = delete;
  ~BoundCandidates();

  /// Null if the candidate has not been bound.
  const Launches* find(std::size_t candidate) const { return entries_[candidate].load(); }
  const Launches& add(std::size_t candidate, Launches launches);

 private:
  std::vector<std::atomic<const Launches*>> entries_;
};

/// The schedules of one call, in enumeration order, each with its lower bound. The set is valid for all chips
/// with the same `CodeTarget`.
struct CandidateSet {
  /// Pipeline depth changes the memory needed but not the lower bound, so a candidate covers all depths.
  struct Candidate {
    /// Its index in `depths`, and where its launches end in `bounds`.
    std::uint32_t depths;
    std::uint32_t bounds_end;
    /// The blocks that share a core at its least depth.
    std::int64_t most_resident;
  };

  /// Gives the free knobs a candidate's values.
  void take(std::size_t candidate, kernel::SymbolValues& symbols) const;
  /// Each candidate's bound, in cycles.
  std::vector<double> bounds_at(const ChipTiming& pacing) const;
  std::size_t bytes() const;
  bool is_unbound() const { return !cheap_bounds.empty(); }

  std::vector<kernel::SymbolId> free_knobs;
  kernel::SymbolId depth_knob = kernel::no_symbol;
  std::vector<Candidate> candidates;
  std::vector<std::int64_t> settings;
  std::vector<std::vector<std::int64_t>> depths;
  /// Either every candidate was bound as it was listed, and fits, or each has a cheap bound and is bound
  /// later. Cheap bounds hold for any size of scratchpad.
  std::vector<TimeLowerBound> bounds;
  std::vector<CheapBound> cheap_bounds;
  bool is_from_menu = false;
  /// Whether a schedule was left out for running too long, which it might not on another chip.
  bool depends_on_pacing = false;
  /// The schedule that came nearest to fitting.
  Misfit nearest;
  kernel::SymbolValues nearest_symbols;
};

/// What the searches of one call share on chips with the same `CodeTarget`.
struct KnownCandidates {
  std::shared_ptr<const CandidateSet> set;
  /// Only for a set that is unbound.
  std::shared_ptr<BoundCandidates> bound_later;
};

/// Lists the menu's schedules; if none fits, the usual candidates; and failing those, tiny tiles. Knobs that
/// are 0 in `given` are free, and the others are kept.
CandidateSet list_schedules(const Executable& executable, const hardware::Machine& machine,
                            const kernel::SymbolValues& given, const Menu& menu, Engine& engine);

/// Lists the usual candidates without binding them. Null if there are none, or where cheap bounds would prune
/// too few: they leave out how a SIMT core's blocks share it, and a kernel with no matmul has few schedules.
std::shared_ptr<const CandidateSet> list_unbound(const Executable& executable,
                                                 const hardware::Machine& machine,
                                                 const kernel::SymbolValues& given, Engine& engine);

/// The parts of a chip that tensor placement, lowering and `list_schedules` depend on. Chips that differ only
/// in their clock, their DRAM, their network or the latencies of their SRAMs have the same one.
struct CodeTarget {
  explicit CodeTarget(const hardware::Architecture& chip);
  bool operator==(const CodeTarget&) const = default;
  /// Whether two targets differ at most in their scratchpads' sizes, and so share programs.
  bool lowers_like(CodeTarget other) const;

  std::int64_t cores;
  hardware::Core core;
  hardware::CoreMesh mesh;
  /// On a mesh, tensors in SRAM need not travel.
  bool is_sram_only;
  hardware::DieCache die_cache;
  hardware::OnChipMemory on_chip;
  bool is_on_chip_faster;
};

}  // namespace tcosim::engine
