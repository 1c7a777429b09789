#include "tcosim/engine/tuner/candidate_set.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "tcosim/engine/tuner/candidates.hpp"
#include "tcosim/kernel/passes/lower.hpp"

namespace tcosim::engine {
namespace {

constexpr double schedule_limit = 200'000;

/// Whether a knob decides what runs. Triton's `stages` does, so its bound at one depth is none at another.
bool changes_work(const kernel::Program& program, kernel::SymbolId knob) {
  for (const kernel::Launch& launch : program.launches)
    for (const kernel::Stream& stream : launch.streams)
      for (const kernel::Instruction& each : stream.code)
        if (each.opcode == kernel::Opcode::Loop &&
            (program.signature.pool[each.counter.count].symbols & kernel::set_of(knob)) != 0)
          return true;
  return false;
}

class CandidateLister {
 public:
  CandidateLister(const Executable& executable, const hardware::Machine& machine, kernel::SymbolValues given,
                  Engine& engine)
      : executable_(executable),
        signature_(executable.program().signature),
        machine_(machine),
        engine_(engine),
        symbols_(std::move(given)) {
    for (kernel::SymbolId id = 0; id < std::ssize(symbols_); ++id) {
      const kernel::Symbol& symbol = signature_.symbols[id];
      if (symbol.kind != kernel::SymbolKind::Knob || symbols_[id] != 0) continue;
      if (symbol.name == kernel::stages_knob && symbol.knob == kernel::KnobKind::Listed &&
          !changes_work(executable.program(), id)) {
        candidates_.depth_knob = id;
      } else {
        free_.push_back({id});
      }
    }
    std::ranges::stable_partition(free_, [&](const KnobChoices& knob) {
      return signature_.symbols[knob.id].knob != kernel::KnobKind::Split;
    });
    for (const KnobChoices& knob : free_) candidates_.free_knobs.push_back(knob.id);
  }

  CandidateSet run(const Menu& menu) {
    for (const MenuEntry& entry : menu) list_candidates(entry, false);
    candidates_.is_from_menu = !candidates_.candidates.empty();
    if (candidates_.candidates.empty()) list_candidates({}, false);
    if (candidates_.candidates.empty()) list_candidates({}, true);
    return std::move(candidates_);
  }

  CandidateSet run_unbound() {
    kernel::SymbolSet knobs = 0;
    for (const KnobChoices& knob : free_) knobs |= kernel::set_of(knob.id);
    cheap_.emplace(executable_, machine_.chip, knobs, engine_.tallies());
    list_candidates({}, false);
    return std::move(candidates_);
  }

 private:
  std::int64_t extent_of(const kernel::Symbol& knob) {
    if (std::exchange(has_extents_, true)) {
      extents_.rebind(symbols_);
    } else {
      extents_.bind(signature_.pool, symbols_, executable_.indices());
    }
    return extents_[knob.extent];
  }

  static const std::vector<std::int64_t>* listed(const MenuEntry& entry, kernel::SymbolId id) {
    const auto found = std::ranges::find(entry, id, &KnobChoices::id);
    return found == entry.end() ? nullptr : &found->values;
  }

  void list_candidates(const MenuEntry& entry, bool tiny) {
    double count = 1;
    double most = 1;
    for (KnobChoices& knob : free_) {
      const kernel::Symbol& symbol = signature_.symbols[knob.id];
      if (const auto* values = listed(entry, knob.id)) {
        knob.values = *values;
      } else {
        knob.values = symbol.knob == kernel::KnobKind::Tile ? tile_candidates(symbol, extent_of(symbol), tiny)
                                                            : symbol.choices;
      }
      count *= knob.values.empty() ? 4 : static_cast<double>(knob.values.size());
      most *= std::max<double>(knob.values.size(), 1);
    }
    if (count > schedule_limit)
      throw InputError(executable_.program().launches.front().grid.where,
                       fmt::format("{} has about {:.3g} schedules, over the limit of {}", signature_.name,
                                   count, schedule_limit),
                       "pin some knobs with --schedule, or list fewer values");
    if (const kernel::SymbolId knob = candidates_.depth_knob; knob != kernel::no_symbol) {
      const auto* depths = listed(entry, knob);
      symbols_[knob] = std::ranges::min(
          candidates_.depths.emplace_back(depths != nullptr ? *depths : signature_.symbols[knob].choices));
    }
    if (const auto expected = static_cast<std::size_t>(most); cheap_) {
      candidates_.cheap_bounds.reserve(expected);
      candidates_.candidates.reserve(expected);
      candidates_.settings.reserve(expected * free_.size());
    }
    visit(0);
  }

  /// Returns the blocks of the last schedule that it listed, or 0 if that did not fit.
  std::int64_t visit(std::size_t position) {
    if (position == free_.size()) return cheap_ ? bound_cheaply(*cheap_) : bind();
    const KnobChoices& knob = free_[position];
    std::int64_t blocks = 0;
    if (signature_.symbols[knob.id].knob != kernel::KnobKind::Split) {
      const bool stays_whole = signature_.symbols[knob.id].step == kernel::whole_step;
      for (const std::int64_t value : knob.values) {
        symbols_[knob.id] = value;
        const std::size_t listed_before = candidates_.candidates.size();
        blocks = visit(position + 1);
        if (stays_whole && value == knob.values.front() && candidates_.candidates.size() > listed_before)
          break;
      }
      return blocks;
    }
    // Splitting pays only while cores, or the room for a second block on each, would be idle.
    const std::int64_t enough = machine_.chip.compute.cores * (machine_.chip.compute.core.is_simt() ? 2 : 1);
    const auto after = [&](std::int64_t parts) -> std::int64_t {
      if (parts == 0) return knob.values.empty() ? 1 : knob.values.front();
      if (blocks >= enough) return 0;
      const std::int64_t extent = extent_of(signature_.symbols[knob.id]);
      if (knob.values.empty()) return next_split(parts, extent);
      const auto next = std::ranges::find_if(knob.values, [&](std::int64_t value) { return value > parts; });
      return next != knob.values.end() && *next <= extent ? *next : 0;
    };
    for (std::int64_t parts = after(0); parts != 0; parts = after(parts)) {
      symbols_[knob.id] = parts;
      const std::int64_t before = std::exchange(blocks, visit(position + 1));
      if (blocks <= before && !breaks_requirement_) break;
    }
    return blocks;
  }

  std::int64_t bound_cheaply(CheapBounds& bounds) {
    const CheapBounds::Result result = bounds.of(symbols_);
    breaks_requirement_ = result.breaks_requirement;
    if (result.blocks == 0) return 0;
    candidates_.cheap_bounds.emplace_back(result.bound);
    list(0);
    return result.blocks;
  }

  std::int64_t bind() {
    const Misfit misfit = engine_.bind(executable_, machine_, machine_.chip.compute.clock, symbols_);
    candidates_.depends_on_pacing |= misfit.cause == Misfit::Cause::Overflow;
    breaks_requirement_ = misfit.cause == Misfit::Cause::Requirement;
    if (misfit) {
      if (!candidates_.nearest || misfit.excess() < candidates_.nearest.excess()) {
        candidates_.nearest = misfit;
        candidates_.nearest_symbols = symbols_;
      }
      return 0;
    }
    for (std::size_t launch = 0; launch < engine_.launches().size(); ++launch)
      candidates_.bounds.push_back(engine_.lower_bound(launch));
    list(engine_.resident_blocks());
    return engine_.first_blocks();
  }

  /// Adds the present schedule, whose bounds have been added.
  void list(std::int64_t resident) {
    candidates_.candidates.push_back({static_cast<std::uint32_t>(candidates_.depths.size() - 1),
                                      static_cast<std::uint32_t>(candidates_.bounds.size()), resident});
    for (const KnobChoices& knob : free_) candidates_.settings.push_back(symbols_[knob.id]);
  }

  const Executable& executable_;
  const kernel::Signature& signature_;
  const hardware::Machine& machine_;
  Engine& engine_;
  kernel::SymbolValues symbols_;
  kernel::Evaluator extents_;
  bool has_extents_ = false;
  std::vector<KnobChoices> free_;
  bool breaks_requirement_ = false;
  std::optional<CheapBounds> cheap_;
  CandidateSet candidates_;
};

}  // namespace

BoundCandidates::~BoundCandidates() {
  for (const std::atomic<const Launches*>& entry : entries_) delete entry.load();
}

const BoundCandidates::Launches& BoundCandidates::add(std::size_t candidate, Launches launches) {
  auto own = std::make_unique<const Launches>(std::move(launches));
  const Launches* earlier = nullptr;
  // Threads that race have found the same, and the first one's stays.
  return entries_[candidate].compare_exchange_strong(earlier, own.get()) ? *own.release() : *earlier;
}

void CandidateSet::take(std::size_t candidate, kernel::SymbolValues& symbols) const {
  for (std::size_t i = 0; i < free_knobs.size(); ++i)
    symbols[free_knobs[i]] = settings[candidate * free_knobs.size() + i];
}

std::vector<double> CandidateSet::bounds_at(const ChipTiming& pacing) const {
  std::vector<double> cycles(candidates.size());
  if (is_unbound()) {
    std::ranges::transform(cheap_bounds, cycles.begin(),
                           [pacing](const CheapBound& each) { return each.at(pacing); });
    return cycles;
  }
  for (std::size_t candidate = 0, launch = 0; candidate < candidates.size(); ++candidate)
    for (; launch < candidates[candidate].bounds_end; ++launch)
      cycles[candidate] += bounds[launch].at(pacing);
  return cycles;
}

std::size_t CandidateSet::bytes() const {
  return candidates.capacity() * sizeof(Candidate) + settings.capacity() * sizeof(std::int64_t) +
         bounds.capacity() * sizeof(TimeLowerBound) +
         cheap_bounds.capacity() * (sizeof(CheapBound) + sizeof(void*));
}

CandidateSet list_schedules(const Executable& executable, const hardware::Machine& machine,
                            const kernel::SymbolValues& given, const Menu& menu, Engine& engine) {
  return CandidateLister(executable, machine, given, engine).run(menu);
}

std::shared_ptr<const CandidateSet> list_unbound(const Executable& executable,
                                                 const hardware::Machine& machine,
                                                 const kernel::SymbolValues& given, Engine& engine) {
  const hardware::Core& core = machine.chip.compute.core;
  // With fixed folds, the candidates themselves depend on what fits.
  if (core.is_simt() || core.systolic().fixed_folds || !executable.multiplies()) return nullptr;
  CandidateSet set = CandidateLister(executable, machine, given, engine).run_unbound();
  return set.candidates.empty() ? nullptr : std::make_shared<CandidateSet>(std::move(set));
}

bool CodeTarget::lowers_like(CodeTarget other) const {
  other.core.scratchpad.size = core.scratchpad.size;
  return other == *this;
}

CodeTarget::CodeTarget(const hardware::Architecture& chip)
    : cores(chip.compute.cores),
      core(chip.compute.core),
      mesh(chip.compute.mesh),
      is_sram_only(chip.memory.dram().is_sram),
      die_cache(chip.memory.die_cache()),
      on_chip(chip.memory.on_chip()),
      is_on_chip_faster(on_chip.size.value > 0 && chip.on_chip_speedup() >= 1) {
  core.sync_cycles = 0;
  on_chip.latency_cycles = 0;
}

}  // namespace tcosim::engine
