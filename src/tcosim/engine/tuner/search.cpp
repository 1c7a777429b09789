#include "tcosim/engine/tuner/search.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include <fmt/format.h>

namespace tcosim::engine {
namespace {

/// Keeps rounding from deciding a tie.
constexpr double bound_margin = 1 - 1e-9;
/// Candidates whose bounds are over this many times the lowest are queued only if they are still needed.
constexpr double first_horizon = 1.04;

/// Branch and bound: executes the candidates of a `CandidateSet`, from the lowest bound up.
class Search {
 public:
  Search(const Executable& executable, const hardware::Machine& machine, kernel::SymbolValues given,
         const CandidateSet& candidate_set, Engine& engine, BoundCandidates* bound_later = nullptr)
      : executable_(executable),
        signature_(executable.program().signature),
        machine_(machine),
        candidates_(candidate_set),
        bound_later_(bound_later),
        engine_(engine),
        pacing_(ChipTiming::of(machine.chip, machine.chip.compute.clock)),
        symbols_(std::move(given)) {}

  Found run(const SearchOptions& options) {
    if (candidates_.candidates.empty()) return {.misfit = candidates_.nearest};
    least_gain_ = options.least_gain;
    prunes_ = options.prunes;
    std::vector<double> bounds = candidates_.bounds_at(pacing_);
    double lowest = HUGE_VAL;
    for (double& bound : bounds) lowest = std::min(lowest, bound *= bound_margin);
    double queued = -HUGE_VAL;
    for (const double horizon : {lowest * first_horizon, HUGE_VAL}) {
      if (is_hopeless(queued)) break;
      for (std::size_t order = 0; order < bounds.size(); ++order)
        if (bounds[order] > queued && bounds[order] <= horizon && !is_hopeless(bounds[order]))
          queue_.push_back({bounds[order], order, bound_later_ == nullptr});
      try_queue(queued = horizon);
    }
    if (best_.executed == 0) return {.misfit = {Misfit::Cause::Overflow}};
    if (candidates_.depth_knob != kernel::no_symbol &&
        (options.minimises_depth || machine_.chip.compute.core.is_simt()))
      shrink_depth();
    best_.is_from_menu = candidates_.is_from_menu;
    return {std::move(best_)};
  }

  std::vector<LegalSchedule> list() {
    std::vector<LegalSchedule> legal;
    const std::vector<double> bounds = candidates_.bounds_at(pacing_);
    for (std::size_t order = 0; order < candidates_.candidates.size(); ++order) {
      candidates_.take(order, symbols_);
      const double bound = bounds[order];
      if (candidates_.depth_knob == kernel::no_symbol) {
        legal.push_back({symbols_, bound});
        continue;
      }
      for (const std::int64_t depth : depths_of(order)) {
        symbols_[candidates_.depth_knob] = depth;
        if (!bind()) legal.push_back({symbols_, bound});
      }
    }
    return legal;
  }

  /// Why no schedule fits. Throws if the fault lies in the sizes, and not in the chip.
  Infeasible why_not() const {
    const std::string schedule = print_schedule(signature_, candidates_.nearest_symbols);
    const std::string reason = describe(candidates_.nearest, signature_);
    if (candidates_.nearest.cause == Misfit::Cause::Requirement)
      throw InputError(candidates_.nearest.requirement->where,
                       fmt::format("{} cannot run with {}: {}", signature_.name, schedule, reason));
    if (candidates_.nearest.cause == Misfit::Cause::Overflow ||
        candidates_.nearest.cause == Misfit::Cause::Empty)
      throw InputError(executable_.program().launches.front().grid.where,
                       fmt::format("{} cannot run with these sizes: {}", signature_.name, reason));
    const bool is_given = candidates_.free_knobs.empty() && candidates_.depth_knob == kernel::no_symbol;
    return {Obstacle::Kernel, fmt::format("{} does not fit {}{} with {}: {}", signature_.name,
                                          machine_.chip.name, is_given ? "" : ", even", schedule, reason)};
  }

 private:
  struct Candidate {
    double bound = 0;
    std::size_t order = 0;
    /// Whether its bound is that of the bound program, and not a cheap one.
    bool is_bound = false;

    auto operator<=>(const Candidate&) const = default;
  };

  Misfit bind() { return engine_.bind(executable_, machine_, machine_.chip.compute.clock, symbols_); }

  bool is_hopeless(double bound) const { return prunes_ && bound * (1 + least_gain_) > best_cycles_; }

  /// Takes the queue from the lowest bound up to `horizon`. A candidate with a cheap bound goes back with its
  /// full one, so candidates are executed in the same order whichever of them had been bound before.
  void try_queue(double horizon) {
    std::ranges::make_heap(queue_, std::greater{});
    while (!queue_.empty() && queue_.front().bound <= horizon && !is_hopeless(queue_.front().bound)) {
      std::ranges::pop_heap(queue_, std::greater{});
      Candidate& next = queue_.back();
      if (next.is_bound) {
        try_depths(next);
      } else if (const std::optional<double> full = full_bound(next.order)) {
        next = {std::max(next.bound, *full * bound_margin), next.order, true};
        std::ranges::push_heap(queue_, std::greater{});
        continue;
      }
      queue_.pop_back();
    }
  }

  /// None if the candidate does not fit.
  std::optional<double> full_bound(std::size_t order) {
    const BoundCandidates::Launches* launches = bound_later_->find(order);
    if (launches == nullptr) {
      candidates_.take(order, symbols_);
      if (candidates_.depth_knob != kernel::no_symbol)
        symbols_[candidates_.depth_knob] = std::ranges::min(depths_of(order));
      const Misfit misfit = bind();
      // On another chip it might not run too long.
      if (misfit.cause == Misfit::Cause::Overflow) return std::nullopt;
      BoundCandidates::Launches found(misfit ? 0 : engine_.launches().size());
      for (std::size_t launch = 0; launch < found.size(); ++launch)
        found[launch] = engine_.lower_bound(launch);
      launches = &bound_later_->add(order, std::move(found));
    }
    double cycles = 0;
    for (const TimeLowerBound& launch : *launches) cycles += launch.at(pacing_);
    return launches->empty() ? std::nullopt : std::optional(cycles);
  }

  const std::vector<std::int64_t>& depths_of(std::size_t order) const {
    return candidates_.depths[candidates_.candidates[order].depths];
  }

  /// A deeper pipeline never slows a block, so of the depths with equal occupancy only the deepest is run.
  void try_depths(const Candidate& candidate) {
    candidates_.take(candidate.order, symbols_);
    if (candidates_.depth_knob == kernel::no_symbol) {
      if (!bind()) execute(candidate);
      return;
    }
    std::int64_t sharing = 0;
    for (const std::int64_t depth : depths_of(candidate.order) | std::views::reverse) {
      symbols_[candidates_.depth_knob] = depth;
      if (bind() || std::exchange(sharing, engine_.resident_blocks()) == engine_.resident_blocks()) continue;
      execute(candidate);
      if (!machine_.chip.compute.core.is_simt() ||
          sharing == candidates_.candidates[candidate.order].most_resident)
        return;
    }
  }

  /// Picks the shallowest pipeline that is as fast as the winner.
  void shrink_depth() {
    const bool shares_cores = machine_.chip.compute.core.is_simt();
    symbols_ = best_.symbols;
    const std::int64_t found = symbols_[candidates_.depth_knob];
    for (const std::int64_t depth : depths_of(winner_.order) | std::views::reverse) {
      if (depth == found || (!shares_cores && depth > found)) continue;
      symbols_[candidates_.depth_knob] = depth;
      if (!bind() && !execute(winner_) && !shares_cores) return;
    }
  }

  /// Returns whether it is the best so far.
  bool execute(const Candidate& candidate) {
    const Estimate estimate = engine_.execute();
    // An extrapolated estimate may fall a little below its lower bound.
    const double cycles = std::max(estimate.cycles, candidate.bound);
    if (best_.executed++ > 0) {
      const bool is_rival = candidate.order != winner_.order;
      if (std::pair{cycles * (is_rival ? 1 + least_gain_ : 1), candidate.order} >
          std::pair{best_cycles_, winner_.order})
        return false;
      const kernel::SymbolId depth = candidates_.depth_knob;
      if (!is_rival && cycles == best_cycles_ && symbols_[depth] > best_.symbols[depth]) return false;
    }
    best_.symbols = symbols_;
    best_.estimate = estimate;
    best_cycles_ = cycles;
    winner_ = candidate;
    return true;
  }

  const Executable& executable_;
  const kernel::Signature& signature_;
  const hardware::Machine& machine_;
  const CandidateSet& candidates_;
  BoundCandidates* bound_later_;
  Engine& engine_;
  ChipTiming pacing_;
  kernel::SymbolValues symbols_;
  double least_gain_ = 0;
  bool prunes_ = true;
  std::vector<Candidate> queue_;
  Mapping best_;
  double best_cycles_ = HUGE_VAL;
  Candidate winner_;
};

/// The values of all symbols, if the given knobs and the menu leave no choice.
std::optional<kernel::SymbolValues> only_schedule(const kernel::Signature& signature,
                                                  const kernel::SymbolValues& given, const Menu& menu) {
  std::optional<kernel::SymbolValues> only;
  for (kernel::SymbolId id = 0; id < std::ssize(given); ++id) {
    if (signature.symbols[id].kind != kernel::SymbolKind::Knob || given[id] != 0) continue;
    if (menu.size() != 1) return std::nullopt;
    const auto listed = std::ranges::find(menu[0], id, &KnobChoices::id);
    if (listed == menu[0].end() || listed->values.size() != 1) return std::nullopt;
    (only ? *only : only.emplace(given))[id] = listed->values[0];
  }
  if (!only) only = given;
  return only;
}

}  // namespace

Feasible<Mapping> find_mapping(const Executable& executable, const hardware::Machine& machine,
                               const kernel::SymbolValues& given, Engine& engine,
                               const SearchOptions& options, KnownCandidates* known) {
  // One schedule needs no list and no bound, unless it does not fit and the reason is wanted.
  if (std::optional<kernel::SymbolValues> only =
          only_schedule(executable.program().signature, given, options.menu);
      only && !engine.bind(executable, machine, machine.chip.compute.clock, *only))
    return Mapping{std::move(*only), engine.execute(), 1, !options.menu.empty()};
  KnownCandidates own;
  auto& [set, bound_later] = known != nullptr ? *known : own;
  if (!set && options.menu.empty()) set = list_unbound(executable, machine, given, engine);
  if (set && set->is_unbound() && !bound_later)
    bound_later = std::make_shared<BoundCandidates>(set->candidates.size());
  if (set && !set->depends_on_pacing)
    if (Found found = Search(executable, machine, given, *set, engine, bound_later.get()).run(options);
        !found.misfit)
      return std::move(found.mapping);
  bound_later.reset();
  if (!set || set->depends_on_pacing || !set->candidates.empty())
    set = std::make_shared<CandidateSet>(list_schedules(executable, machine, given, options.menu, engine));
  Search search(executable, machine, given, *set, engine);
  Found found = search.run(options);
  if (found.misfit) return search.why_not();
  return std::move(found.mapping);
}

Found try_mapping(const Executable& executable, const hardware::Machine& machine,
                  const kernel::SymbolValues& given, Engine& engine) {
  return Search(executable, machine, given, list_schedules(executable, machine, given, {}, engine), engine)
      .run({});
}

std::vector<LegalSchedule> legal_schedules(const Executable& executable, const hardware::Machine& machine,
                                           const kernel::SymbolValues& given, Engine& engine) {
  return Search(executable, machine, given, list_schedules(executable, machine, given, {}, engine), engine)
      .list();
}

std::vector<std::pair<std::string, std::int64_t>> schedule_of(const kernel::Signature& signature,
                                                              const kernel::SymbolValues& symbols) {
  std::vector<std::pair<std::string, std::int64_t>> knobs;
  for (std::size_t id = 0; id < symbols.size(); ++id)
    if (signature.symbols[id].kind == kernel::SymbolKind::Knob)
      knobs.emplace_back(signature.symbols[id].name, symbols[id]);
  return knobs;
}

std::string print_schedule(const kernel::Signature& signature, const kernel::SymbolValues& symbols) {
  std::string text;
  for (const auto& [name, value] : schedule_of(signature, symbols))
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  return text;
}

}  // namespace tcosim::engine
