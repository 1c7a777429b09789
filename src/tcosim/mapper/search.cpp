#include "tcosim/mapper/search.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "tcosim/lower/lower.hpp"
#include "tcosim/mapper/candidates.hpp"

namespace tcosim {
namespace {

constexpr double schedule_limit = 200'000;

class Search {
 public:
  Search(const Executable& executable, const Machine& machine, SymbolValues given, Engine& engine)
      : executable_(executable),
        signature_(executable.program().signature),
        machine_(machine),
        engine_(engine),
        symbols_(std::move(given)) {
    for (SymbolId id = 0; id < std::ssize(symbols_); ++id) {
      const Symbol& symbol = signature_.symbols[id];
      if (symbol.kind != SymbolKind::Knob || symbols_[id] != 0) continue;
      // Depth changes neither the lower bound nor anything but the room needed, so it is tried last.
      if (symbol.name == stages_knob && symbol.knob == KnobKind::Listed) {
        depth_knob_ = id;
      } else {
        free_.push_back({id});
      }
    }
    std::ranges::stable_partition(
        free_, [&](const KnobChoices& knob) { return signature_.symbols[knob.id].knob != KnobKind::Split; });
  }

  Found run(const SearchOptions& options) {
    for (const MenuEntry& entry : options.menu) list_candidates(entry, false);
    best_.is_from_menu = !candidates_.empty();
    fall_back();
    if (candidates_.empty()) return {.misfit = nearest_};
    std::ranges::stable_sort(candidates_, {}, &Candidate::bound);
    for (const Candidate& candidate : candidates_) {
      // The margin keeps rounding from deciding a tie.
      if (options.prunes && best_order_ && candidate.bound > best_.estimate.cycles * (1 + 1e-9)) break;
      try_depths(candidate, false);
    }
    const auto winner = std::ranges::find(candidates_, best_order_.value_or(0), &Candidate::order);
    if (depth_knob_ != no_symbol && winner != candidates_.end() && winner->depths->size() > 1)
      try_depths(*winner, true);
    return {std::move(best_)};
  }

  std::vector<Legal> list() {
    fall_back();
    std::vector<Legal> legal;
    for (const Candidate& candidate : candidates_) {
      take(candidate);
      if (depth_knob_ == no_symbol) {
        legal.push_back({symbols_, candidate.bound});
        continue;
      }
      for (const std::int64_t depth : *candidate.depths) {
        symbols_[depth_knob_] = depth;
        if (!bind()) legal.push_back({symbols_, candidate.bound});
      }
    }
    return legal;
  }

  [[noreturn]] void refuse() const {
    const std::string schedule = print_schedule(signature_, nearest_symbols_);
    const std::string reason = describe(nearest_, signature_);
    if (nearest_.cause == Misfit::Cause::Requirement)
      throw InputError(nearest_.requirement->where,
                       fmt::format("{} cannot run with {}: {}", signature_.name, schedule, reason));
    if (nearest_.cause == Misfit::Cause::Overflow || nearest_.cause == Misfit::Cause::Empty)
      throw InputError(executable_.program().launches.front().grid.where,
                       fmt::format("{} cannot run with these sizes: {}", signature_.name, reason));
    const bool is_given = free_.empty() && depth_knob_ == no_symbol;
    throw Infeasible(fmt::format("{} does not fit {}{} with {}: {}", signature_.name, machine_.chip.name,
                                 is_given ? "" : ", even", schedule, reason));
  }

 private:
  struct Candidate {
    double bound;
    /// Where its free knobs' values start in `settings_`, which is also its place in the order of schedules.
    std::size_t order;
    const std::vector<std::int64_t>* depths;
  };

  /// With no candidate yet: the usual ones, or else tiny ones.
  void fall_back() {
    if (candidates_.empty()) list_candidates({}, false);
    if (candidates_.empty()) list_candidates({}, true);
  }

  void take(const Candidate& candidate) {
    for (std::size_t i = 0; i < free_.size(); ++i) symbols_[free_[i].id] = settings_[candidate.order + i];
  }

  Misfit bind() { return engine_.bind(executable_, machine_, machine_.chip.clock, symbols_); }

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
    if (depth_knob_ != no_symbol) {
      depths_ = listed(entry, depth_knob_);
      if (depths_ == nullptr) depths_ = &signature_.symbols[depth_knob_].choices;
      symbols_[depth_knob_] = std::ranges::min(*depths_);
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
        const std::size_t listed_before = candidates_.size();
        blocks = visit(position + 1);
        if (stays_whole && value == knob.values.front() && candidates_.size() > listed_before) break;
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
    const Misfit misfit = bind();
    breaks_requirement_ = misfit.cause == Misfit::Cause::Requirement;
    if (misfit) {
      if (!nearest_ || misfit.excess() < nearest_.excess()) {
        nearest_ = misfit;
        nearest_symbols_ = symbols_;
      }
      return 0;
    }
    candidates_.push_back({engine_.lower_bound(), settings_.size(), depths_});
    for (const KnobChoices& knob : free_) settings_.push_back(symbols_[knob.id]);
    return engine_.first_blocks();
  }

  /// More copies of a buffer never slow a block, so of the depths that let as many blocks share a core, only
  /// the greatest needs to run. With `all`, they all do, and the least that is as fast wins.
  void try_depths(const Candidate& candidate, bool all) {
    take(candidate);
    if (depth_knob_ == no_symbol) {
      if (!bind()) execute(candidate);
      return;
    }
    std::int64_t sharing = 0;
    for (const std::int64_t depth : *candidate.depths | std::views::reverse) {
      symbols_[depth_knob_] = depth;
      if (bind() || (std::exchange(sharing, engine_.resident_blocks()) == engine_.resident_blocks() && !all))
        continue;
      execute(candidate);
      if (!all && !machine_.chip.core.is_simt()) return;
    }
  }

  void execute(const Candidate& candidate) {
    const Estimate estimate = engine_.execute();
    ++best_.executed;
    if (best_order_ &&
        std::pair{estimate.cycles, candidate.order} > std::pair{best_.estimate.cycles, *best_order_})
      return;
    best_.symbols = symbols_;
    best_.estimate = estimate;
    best_order_ = candidate.order;
  }

  const Executable& executable_;
  const Signature& signature_;
  const Machine& machine_;
  Engine& engine_;
  SymbolValues symbols_;
  Evaluator extents_;
  std::vector<KnobChoices> free_;
  SymbolId depth_knob_ = no_symbol;
  const std::vector<std::int64_t>* depths_ = nullptr;
  std::vector<Candidate> candidates_;
  std::vector<std::int64_t> settings_;
  bool breaks_requirement_ = false;
  /// The schedule that came nearest to fitting.
  Misfit nearest_;
  SymbolValues nearest_symbols_;
  Mapping best_;
  std::optional<std::size_t> best_order_;
};

}  // namespace

Mapping find_mapping(const Executable& executable, const Machine& machine, const SymbolValues& given,
                     Engine& engine, const SearchOptions& options) {
  Search search(executable, machine, given, engine);
  Found found = search.run(options);
  if (found.misfit) search.refuse();
  return std::move(found.mapping);
}

Found try_mapping(const Executable& executable, const Machine& machine, const SymbolValues& given,
                  Engine& engine) {
  return Search(executable, machine, given, engine).run({});
}

std::vector<Legal> legal_schedules(const Executable& executable, const Machine& machine,
                                   const SymbolValues& given, Engine& engine) {
  return Search(executable, machine, given, engine).list();
}

std::vector<std::pair<std::string, std::int64_t>> schedule_of(const Signature& signature,
                                                              const SymbolValues& symbols) {
  std::vector<std::pair<std::string, std::int64_t>> knobs;
  for (std::size_t id = 0; id < symbols.size(); ++id)
    if (signature.symbols[id].kind == SymbolKind::Knob)
      knobs.emplace_back(signature.symbols[id].name, symbols[id]);
  return knobs;
}

std::string print_schedule(const Signature& signature, const SymbolValues& symbols) {
  std::string text;
  for (const auto& [name, value] : schedule_of(signature, symbols))
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  return text;
}

}  // namespace tcosim
