#include "tcosim/api/problem.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/api/internal.hpp"
#include "tcosim/engine/power/cap.hpp"
#include "tcosim/engine/power/energy.hpp"
#include "tcosim/engine/tuner/backend.hpp"
#include "tcosim/engine/tuner/search.hpp"
#include "tcosim/kernel/passes/lower.hpp"

namespace tcosim::api {
namespace {

struct Scratch {
  engine::Engine engine;
  kernel::SymbolValues symbols;
};

Scratch& scratch() {
  thread_local Scratch own;
  return own;
}

Estimate failure(const engine::Misfit& misfit) {
  using enum engine::Misfit::Cause;
  Estimate failed{Misfit::Invalid, HUGE_VAL, HUGE_VAL};
  if (misfit.cause == Scratchpad) {
    failed.misfit = Misfit::Scratchpad;
    failed.scratchpad_bytes = misfit.needed;
  } else if (misfit.cause == Registers) {
    failed.misfit = Misfit::Registers;
    failed.register_bytes = misfit.needed;
  } else if (misfit.cause == Warps) {
    failed.misfit = Misfit::Warps;
  }
  return failed;
}

}  // namespace

struct Problem::Lowered {
  std::shared_ptr<const Chip::Data> chip;
  engine::Executable executable;
  bool is_sustained;
  std::vector<std::string> knobs;
  std::vector<kernel::SymbolId> knob_ids;

  const kernel::Signature& signature() const { return executable.program().signature; }
};

/// A call's work, on its thread's scratch.
class Problem::Run {
 public:
  explicit Run(const Problem& problem)
      : lowered_(*problem.lowered_),
        machine_(lowered_.chip->machine),
        engine_(scratch().engine),
        symbols_(scratch().symbols) {
    symbols_ = problem.symbols_;
  }

  Estimate estimate(std::span<const std::int64_t> schedule) {
    if (take(schedule) != nullptr) return failure({});
    if (has_free_knobs()) {
      const engine::Found found = search();
      if (found.misfit) return failure(found.misfit);
      symbols_ = found.mapping.symbols;
    }
    return execute();
  }

  std::string why_not(std::span<const std::int64_t> schedule) {
    if (const kernel::Symbol* knob = take(schedule))
      return fmt::format("'{}' must lie between 1 and {}", knob->name, knob->max_value());
    const engine::Misfit misfit = has_free_knobs() ? search().misfit : bind(machine_.chip.compute.clock);
    return misfit ? engine::describe(misfit, lowered_.signature()) : "";
  }

  std::vector<engine::LegalSchedule> legal(std::span<const std::int64_t> pins) {
    if (take(pins) != nullptr) return {};
    return engine::legal_schedules(lowered_.executable, machine_, symbols_, engine_);
  }

  Schedule schedule_in(const kernel::SymbolValues& symbols) const {
    Schedule schedule;
    schedule.reserve(lowered_.knob_ids.size());
    for (const kernel::SymbolId id : lowered_.knob_ids) schedule.push_back(symbols[id]);
    return schedule;
  }

 private:
  /// Sets the knobs from a schedule. Returns a knob whose value is out of range, if there is one.
  const kernel::Symbol* take(std::span<const std::int64_t> schedule) {
    if (schedule.size() != lowered_.knobs.size())
      throw Error(fmt::format("a schedule needs {} values ({}), not {}", lowered_.knobs.size(),
                              fmt::join(lowered_.knobs, ", "), schedule.size()));
    for (std::size_t i = 0; i < schedule.size(); ++i) {
      const kernel::Symbol& knob = lowered_.signature().symbols[lowered_.knob_ids[i]];
      if (schedule[i] < 0 || schedule[i] > knob.max_value()) return &knob;
      const bool has_no_choice = knob.choices.size() == 1;
      symbols_[lowered_.knob_ids[i]] =
          schedule[i] > 0 ? schedule[i] : knob.value.value_or(has_no_choice ? knob.choices[0] : 0);
    }
    return nullptr;
  }

  bool has_free_knobs() const {
    return std::ranges::any_of(lowered_.knob_ids, [&](kernel::SymbolId id) { return symbols_[id] == 0; });
  }

  engine::Found search() { return engine::try_mapping(lowered_.executable, machine_, symbols_, engine_); }

  engine::Misfit bind(Hertz clock) { return engine_.bind(lowered_.executable, machine_, clock, symbols_); }

  Estimate execute() {
    if (const engine::Misfit misfit = bind(machine_.chip.compute.clock)) return failure(misfit);
    engine::Estimate run = engine_.execute();
    const auto time_at = [&](Hertz clock) {
      if (clock != run.clock && !bind(clock)) run = engine_.execute();
      return run.time;
    };
    // A reference keeps std::function from allocating.
    if (lowered_.is_sustained)
      time_at(engine::sustained_clock(machine_, engine::Activity(run.activity), run.time, std::cref(time_at))
                  .or_throw());
    const engine::Footprint footprint = engine_.footprint();
    return {.seconds = run.time.value,
            .joules = engine::energy_of(machine_, run.activity, run.time, run.clock).value,
            .bound = name_of(run.bottleneck),
            .scratchpad_bytes = footprint.scratchpad.value,
            .register_bytes = footprint.registers.value,
            .spilled_bytes = footprint.spilled.value};
  }

  const Lowered& lowered_;
  const hardware::Machine& machine_;
  engine::Engine& engine_;
  kernel::SymbolValues& symbols_;
};

Problem::Problem(const Chip& chip, const Kernel& kernel, const Values& sizes, const Options& options) {
  *this = guarded([&] {
    const auto dtype = parse_enum<ElementType>({"dtype", options.dtype});
    if (options.max_registers < 0)
      throw Error(
          fmt::format("max_registers must be positive, or 0 for no cap, not {}", options.max_registers));
    const hardware::Chip& target = chip.data_->chip;
    const engine::Software software =
        options.software.empty() ? engine::Software{} : engine::load_software({options.software});
    const engine::Routine* compiler =
        options.software.empty() ? nullptr : engine::compiler_of(software, target, dtype, {});
    Lowered lowered{
        chip.data_,
        engine::Executable(engine::lower_with(compiler, kernel.data_->kernel, target,
                                              {.dtype = dtype, .max_registers = options.max_registers})
                               .or_throw()),
        options.sustained};
    lowered.knobs = lowered.signature().symbol_names(kernel::SymbolKind::Knob);
    for (const std::string& name : lowered.knobs)
      lowered.knob_ids.push_back(lowered.signature().find_symbol(name));
    lowered_ = std::make_shared<Lowered>(std::move(lowered));
    return with_sizes(sizes);
  });
}

Problem Problem::with_sizes(const Values& sizes) const {
  const kernel::Signature& signature = lowered_->signature();
  // The signature's own message would speak of the command line.
  for (const kernel::Symbol& symbol : signature.symbols)
    if (symbol.kind == kernel::SymbolKind::Size && !symbol.value && !sizes.contains(symbol.name))
      throw Error(fmt::format("{} needs a value for the size '{}'", signature.name, symbol.name));
  Problem resized = *this;
  resized.symbols_ =
      guarded([&] { return signature.bind(engine::as_settings(kernel::Sizes(sizes.begin(), sizes.end()))); });
  return resized;
}

const std::vector<std::string>& Problem::knobs() const { return lowered_->knobs; }

Schedule Problem::schedule(const Values& knobs) const {
  const std::vector<std::string>& known = lowered_->knobs;
  Schedule schedule(known.size());
  for (const auto& [name, value] : knobs) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end())
      throw Error(fmt::format("{} has no knob '{}' on {}; {}", lowered_->signature().name, name,
                              lowered_->chip->machine.chip.name, suggest(name, known)));
    schedule[found - known.begin()] = value;
  }
  return schedule;
}

Estimate Problem::estimate(std::span<const std::int64_t> schedule) const {
  return guarded([&] { return Run(*this).estimate(schedule); });
}

void Problem::estimate(std::span<const std::int64_t> schedules, std::span<Estimate> results) const {
  const std::size_t each = knobs().size();
  if (schedules.size() != each * results.size())
    throw Error(fmt::format("{} schedules of {} knobs need {} values, not {}", results.size(), each,
                            each * results.size(), schedules.size()));
  guarded([&] {
    Run run(*this);
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = run.estimate(schedules.subspan(i * each, each));
  });
}

std::string Problem::why_not(std::span<const std::int64_t> schedule) const {
  return guarded([&] { return Run(*this).why_not(schedule); });
}

std::vector<Schedule> Problem::legal(const Values& pins) const {
  return guarded([&] {
    Run run(*this);
    std::vector<Schedule> schedules;
    for (const engine::LegalSchedule& each : run.legal(schedule(pins)))
      schedules.push_back(run.schedule_in(each.symbols));
    return schedules;
  });
}

std::vector<Choice> Problem::best(std::size_t count, const Values& pins) const {
  return guarded([&] {
    Run run(*this);
    const std::vector<engine::LegalSchedule> legal =
        count == 0 ? std::vector<engine::LegalSchedule>{} : run.legal(schedule(pins));
    std::vector<std::pair<double, std::size_t>> by_bound(legal.size());
    for (std::size_t i = 0; i < legal.size(); ++i)
      by_bound[i] = {legal[i].bound / lowered_->chip->machine.chip.compute.clock.value, i};
    std::ranges::sort(by_bound);

    std::map<std::pair<double, std::size_t>, Choice> fastest;
    for (const auto& [bound, order] : by_bound) {
      // The margin keeps rounding from deciding a tie.
      if (fastest.size() == count && bound > fastest.rbegin()->first.first * (1 + 1e-9)) break;
      Choice choice{run.schedule_in(legal[order].symbols)};
      choice.estimate = run.estimate(choice.schedule);
      fastest.emplace(std::pair{choice.estimate.seconds, order}, choice);
      if (fastest.size() > count) fastest.erase(std::prev(fastest.end()));
    }
    std::vector<Choice> choices;
    choices.reserve(fastest.size());
    for (auto& [place, choice] : fastest) choices.push_back(std::move(choice));
    return choices;
  });
}

}  // namespace tcosim::api
