#include "tcosim/engine/tuner/candidate_set.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "tcosim/engine/tuner/candidates.hpp"
#include "tcosim/kernel/passes/lower.hpp"

namespace tcosim {
namespace {

constexpr double schedule_limit = 200'000;

class Lister {
 public:
  Lister(const Executable& executable, const Machine& machine, SymbolValues given, Engine& engine)
      : executable_(executable),
        signature_(executable.program().signature),
        machine_(machine),
        engine_(engine),
        symbols_(std::move(given)) {
    for (SymbolId id = 0; id < std::ssize(symbols_); ++id) {
      const Symbol& symbol = signature_.symbols[id];
      if (symbol.kind != SymbolKind::Knob || symbols_[id] != 0) continue;
      if (symbol.name == stages_knob && symbol.knob == KnobKind::Listed) {
        listing_.depth_knob = id;
      } else {
        free_.push_back({id});
      }
    }
    std::ranges::stable_partition(
        free_, [&](const KnobChoices& knob) { return signature_.symbols[knob.id].knob != KnobKind::Split; });
    for (const KnobChoices& knob : free_) listing_.free_knobs.push_back(knob.id);
  }

  Listing run(const Menu& menu) {
    for (const MenuEntry& entry : menu) list_candidates(entry, false);
    listing_.is_from_menu = !listing_.candidates.empty();
    if (listing_.candidates.empty()) list_candidates({}, false);
    if (listing_.candidates.empty()) list_candidates({}, true);
    return std::move(listing_);
  }

 private:
  std::int64_t extent_of(const Symbol& knob) {
    extents_.bind(signature_.pool, symbols_, executable_.indices());
    return extents_[knob.extent];
  }

  static const std::vector<std::int64_t>* listed(const MenuEntry& entry, SymbolId id) {
    const auto found = std::ranges::find(entry, id, &KnobChoices::id);
    return found == entry.end() ? nullptr : &found->values;
  }

  void list_candidates(const MenuEntry& entry, bool tiny) {
    double count = 1;
    for (KnobChoices& knob : free_) {
      const Symbol& symbol = signature_.symbols[knob.id];
      if (const auto* values = listed(entry, knob.id)) {
        knob.values = *values;
      } else {
        knob.values =
            symbol.knob == KnobKind::Tile ? tile_candidates(symbol, extent_of(symbol), tiny) : symbol.choices;
      }
      count *= knob.values.empty() ? 4 : static_cast<double>(knob.values.size());
    }
    if (count > schedule_limit)
      throw InputError(executable_.program().launches.front().grid.where,
                       fmt::format("{} has about {:.3g} schedules, over the limit of {}", signature_.name,
                                   count, schedule_limit),
                       "pin some knobs with --schedule, or list fewer values");
    if (const SymbolId knob = listing_.depth_knob; knob != no_symbol) {
      const auto* depths = listed(entry, knob);
      symbols_[knob] = std::ranges::min(
          listing_.depths.emplace_back(depths != nullptr ? *depths : signature_.symbols[knob].choices));
    }
    visit(0);
  }

  /// Returns the blocks of the last schedule that it listed, or 0 if that did not fit.
  std::int64_t visit(std::size_t position) {
    if (position == free_.size()) return consider();
    const KnobChoices& knob = free_[position];
    std::int64_t blocks = 0;
    if (signature_.symbols[knob.id].knob != KnobKind::Split) {
      const bool stays_whole = signature_.symbols[knob.id].step == whole_step;
      for (const std::int64_t value : knob.values) {
        symbols_[knob.id] = value;
        const std::size_t listed_before = listing_.candidates.size();
        blocks = visit(position + 1);
        if (stays_whole && value == knob.values.front() && listing_.candidates.size() > listed_before) break;
      }
      return blocks;
    }
    // Splitting pays only while cores, or the room for a second block on each, would be idle.
    const std::int64_t enough = machine_.chip.cores * (machine_.chip.core.is_simt() ? 2 : 1);
    const std::int64_t extent = extent_of(signature_.symbols[knob.id]);
    const auto after = [&](std::int64_t parts) -> std::int64_t {
      if (knob.values.empty()) return parts == 0 ? 1 : next_split(parts, extent);
      const auto next = std::ranges::find_if(knob.values, [&](std::int64_t value) { return value > parts; });
      return next != knob.values.end() && (parts == 0 || *next <= extent) ? *next : 0;
    };
    for (std::int64_t parts = after(0); parts != 0 && blocks < enough; parts = after(parts)) {
      symbols_[knob.id] = parts;
      const std::int64_t before = std::exchange(blocks, visit(position + 1));
      if (blocks <= before && !breaks_requirement_) break;
    }
    return blocks;
  }

  std::int64_t consider() {
    const Misfit misfit = engine_.bind(executable_, machine_, machine_.chip.clock, symbols_);
    listing_.depends_on_pacing |= misfit.cause == Misfit::Cause::Overflow;
    breaks_requirement_ = misfit.cause == Misfit::Cause::Requirement;
    if (misfit) {
      if (!listing_.nearest || misfit.excess() < listing_.nearest.excess()) {
        listing_.nearest = misfit;
        listing_.nearest_symbols = symbols_;
      }
      return 0;
    }
    for (std::size_t launch = 0; launch < engine_.launches().size(); ++launch)
      listing_.bounds.push_back(engine_.lower_bound(launch));
    listing_.candidates.push_back({static_cast<std::uint32_t>(listing_.depths.size() - 1),
                                   static_cast<std::uint32_t>(listing_.bounds.size())});
    for (const KnobChoices& knob : free_) listing_.settings.push_back(symbols_[knob.id]);
    return engine_.first_blocks();
  }

  const Executable& executable_;
  const Signature& signature_;
  const Machine& machine_;
  Engine& engine_;
  SymbolValues symbols_;
  Evaluator extents_;
  std::vector<KnobChoices> free_;
  bool breaks_requirement_ = false;
  Listing listing_;
};

}  // namespace

void Listing::take(std::size_t candidate, SymbolValues& symbols) const {
  for (std::size_t i = 0; i < free_knobs.size(); ++i)
    symbols[free_knobs[i]] = settings[candidate * free_knobs.size() + i];
}

double Listing::bound(std::size_t candidate, const Pacing& pacing) const {
  double cycles = 0;
  for (std::size_t i = candidate == 0 ? 0 : candidates[candidate - 1].bounds_end;
       i < candidates[candidate].bounds_end; ++i)
    cycles += bounds[i].at(pacing);
  return cycles;
}

std::size_t Listing::bytes() const {
  return candidates.capacity() * sizeof(Candidate) + settings.capacity() * sizeof(std::int64_t) +
         bounds.capacity() * sizeof(LaunchBound);
}

Listing list_schedules(const Executable& executable, const Machine& machine, const SymbolValues& given,
                       const Menu& menu, Engine& engine) {
  return Lister(executable, machine, given, engine).run(menu);
}

bool are_built_alike(const Chip& one, const Chip& other) {
  Core core = other.core;
  core.sync_cycles = one.core.sync_cycles;
  OnChipMemory on_chip = other.on_chip;
  on_chip.latency_cycles = one.on_chip.latency_cycles;
  return one.cores == other.cores && one.core == core && one.on_chip == on_chip &&
         (on_chip.size.value == 0 || (one.on_chip_speedup() >= 1) == (other.on_chip_speedup() >= 1));
}

}  // namespace tcosim
