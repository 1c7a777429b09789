#include "tcosim/engine/tuner/backend.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim::engine {
namespace {

constexpr std::size_t helper_limit = 16;

/// Those of a call's sizes that this kernel has too.
Settings sizes_of(const kernel::Kernel& kernel, Settings call) {
  std::erase_if(call, [&](const Setting& size) {
    return kernel.signature.find_symbol(size.path) == kernel::no_symbol;
  });
  return call;
}

/// Evaluates a routine's expressions for one call.
class Terms {
 public:
  Terms(const Routine& routine, const kernel::Signature& call, const kernel::SymbolValues& sizes,
        const hardware::Architecture& chip)
      : routine_(routine) {
    kernel::SymbolValues values;
    for (std::size_t id = 0; id < sizes.size(); ++id)
      if (call.symbols[id].kind == kernel::SymbolKind::Size) values.push_back(sizes[id]);
    values.push_back(chip.compute.cores);
    values_.bind(routine.terms.pool, values, 0);
    if (values_.failed())
      throw InputError(
          routine.where,
          fmt::format("with these sizes, an expression of '{}' overflows or divides by zero", routine.name));
  }

  const Routine& routine() const { return routine_; }
  bool holds(kernel::ExprId condition) const {
    return condition == kernel::no_expr || values_[condition] != 0;
  }

  /// The sizes of `kernel`: by these formulas, or else the call's of the same name.
  Settings arguments(const kernel::Kernel& kernel, const Formulas& formulas, const Settings& call) const {
    Settings settings = sizes_of(kernel, call);
    for (const Formula& formula : formulas)
      settings.push_back(
          {formula.name, std::to_string(values_[formula.values[0]]), formula.where, formula.where});
    return settings;
  }

  Menu menu(const kernel::Signature& signature) const {
    Menu menu;
    for (const Formulas& formulas : routine_.menu) {
      MenuEntry& entry = menu.emplace_back();
      for (const Formula& formula : formulas) entry.push_back(choices(signature, formula));
    }
    return menu;
  }

 private:
  KnobChoices choices(const kernel::Signature& signature, const Formula& formula) const {
    KnobChoices knob{signature.find_symbol(formula.name)};
    if (knob.id == kernel::no_symbol || signature.symbols[knob.id].kind != kernel::SymbolKind::Knob)
      throw InputError(formula.where,
                       fmt::format("on this chip, {} has no knob '{}'", signature.name, formula.name),
                       suggest(formula.name, signature.symbol_names(kernel::SymbolKind::Knob)));
    for (const kernel::ExprId id : formula.values) {
      if (values_[id] < 1 || values_[id] > signature.symbols[knob.id].max_value())
        throw InputError(formula.where, fmt::format("'{}' cannot be {}", formula.name, values_[id]));
      knob.values.push_back(values_[id]);
    }
    return knob;
  }

  const Routine& routine_;
  kernel::Evaluator values_;
};

/// A helper kernel works on the call's inputs, so it finds them in the cache if the call would.
kernel::Placement helpers_placement(const kernel::LoweringOptions& call) {
  const auto is_fresh = [](const auto& place) { return place.second.placement == kernel::Placement::Fresh; };
  return std::ranges::any_of(call.places, is_fresh) ? kernel::Placement::Fresh : call.placement;
}

void pin(const kernel::Signature& signature, const kernel::Sizes& pins, kernel::SymbolValues& values) {
  for (const auto& [name, value] : pins) {
    const kernel::SymbolId id = signature.find_symbol(name);
    // Only this slow path, through `Settings`, throws a full diagnostic.
    if (id == kernel::no_symbol || signature.symbols[id].kind != kernel::SymbolKind::Knob || value < 1 ||
        value > signature.symbols[id].max_value())
      signature.assign(kernel::SymbolKind::Knob, as_settings(pins), values);
    values[id] = value;
  }
}

/// A kernel's sizes, with the bytes that other kernels keep in the scratchpad.
kernel::SymbolValues bound(const Executable& executable, const Settings& arguments, const Settings& pins,
                           const kernel::LoweringOptions& structure) {
  const kernel::Signature& signature = executable.program().signature;
  kernel::SymbolValues values = signature.bind(arguments, pins);
  if (structure.kept_bytes > 0) values[signature.find_symbol(kernel::kept_size)] = structure.kept_bytes;
  return values;
}

const Routine* compiler_among(const std::vector<const Routine*>& routines, ElementType dtype) {
  const auto found = std::ranges::find_if(routines, [&](const Routine* routine) {
    return routine->operation == any_operation && routine->takes(dtype);
  });
  return found == routines.end() ? nullptr : *found;
}

}  // namespace

class Backend::Planner {
 public:
  Planner(const Backend& backend, const hardware::Architecture& chip) : backend_(backend), chip_(chip) {}

  std::optional<Infeasible> add(const std::string& operation, const Settings& arguments,
                                const kernel::LoweringOptions& structure, const Settings& pins) {
    const kernel::Kernel& generic = catalogue_kernel(operation);
    if (const std::optional<Terms> terms = find_routine(generic, arguments, structure.dtype))
      return add_routine(*terms, nullptr, arguments, structure, pins);
    // A library with no routine for a variant of the GEMM is taken to lose on it what it loses on the plain
    // one.
    if (operation == "gemm_scaled" || operation == "gemm_sparse" || operation == "gemm_grouped") {
      const kernel::Kernel& plain = catalogue_kernel("gemm");
      if (const std::optional<Terms> terms = find_routine(plain, sizes_of(plain, arguments), structure.dtype))
        return add_routine(*terms, &generic, arguments, structure, pins);
    }
    Feasible<Unscheduled> compiled = backend_.compile(chip_, generic, arguments, structure, pins);
    if (!compiled) return compiled.why();
    kernels.push_back(std::move(*compiled));
    return std::nullopt;
  }

  std::vector<Unscheduled> kernels;

 private:
  /// The terms of the first routine that suits a call.
  std::optional<Terms> find_routine(const kernel::Kernel& called, const Settings& arguments,
                                    ElementType dtype) const {
    kernel::SymbolValues sizes;
    for (const Routine* routine : backend_.routines_) {
      if (routine->operation != called.signature.name || !routine->takes(dtype)) continue;
      if (sizes.empty()) sizes = called.signature.bind(arguments);
      if (Terms terms(*routine, called.signature, sizes, chip_); terms.holds(routine->when)) return terms;
    }
    return std::nullopt;
  }

  /// With a `variant`, that kernel runs in place of the routine's own, with the routine's losses but its best
  /// schedule.
  std::optional<Infeasible> add_routine(const Terms& terms, const kernel::Kernel* variant,
                                        const Settings& arguments, kernel::LoweringOptions structure,
                                        const Settings& pins) {
    const Routine& routine = terms.routine();
    const kernel::Kernel& kernel = variant != nullptr ? *variant : routine.kernel;
    for (const Routine::Helper& helper : routine.before) {
      if (!terms.holds(helper.when)) continue;
      if (++helpers_ > helper_limit)
        throw InputError(routine.where,
                         fmt::format("'before' leads back to itself, or to over {} kernels", helper_limit));
      if (auto why = add(
              helper.operation, terms.arguments(catalogue_kernel(helper.operation), helper.sizes, arguments),
              {.dtype = helper.dtype.value_or(structure.dtype), .placement = helpers_placement(structure)},
              {}))
        return why;
    }
    std::erase_if(structure.places,
                  [&](const auto& place) { return kernel.signature.find_tensor(place.first) < 0; });
    const Feasible<const Executable*> executable = backend_.lowered(chip_, kernel, &routine, structure);
    if (!executable) return executable.why();
    const kernel::Signature& signature = (*executable)->program().signature;
    kernels.push_back(
        {*executable,
         &routine,
         bound(**executable,
               variant != nullptr ? arguments : terms.arguments(kernel, routine.sizes, arguments), pins,
               structure),
         {.menu = variant != nullptr ? Menu{} : terms.menu(signature)}});
    return std::nullopt;
  }

  const Backend& backend_;
  const hardware::Architecture& chip_;
  std::size_t helpers_ = 0;
};

Feasible<kernel::Program> lower_with(const Routine* routine, const kernel::Kernel& kernel,
                                     const hardware::Architecture& chip, kernel::LoweringOptions structure) {
  if (routine == nullptr) return kernel::lower(kernel, chip, structure);
  structure.on_lanes = routine->on_lanes;
  if (routine->persistent || !routine->is_tuned_freely()) structure.persistent = routine->persistent;
  structure.stage_in_registers = routine->stage_in_registers;
  structure.rules = routine->rules;
  Feasible<kernel::Program> program = kernel::lower(kernel, chip, structure);
  if (program) program->code = routine->code;
  return program;
}

const Routine* compiler_of(const Software& software, const hardware::Chip& chip, ElementType dtype,
                           const Location& where) {
  if (std::ranges::count(software.routines, any_operation, &Routine::operation) == 0)
    throw InputError(where,
                     fmt::format("{} has routines only for the kernels of the catalogue", software.name),
                     "name a compiler, such as triton, or no software");
  return compiler_among(SuitedSoftware(&software, chip).routines, dtype);
}

Settings as_settings(const kernel::Sizes& numbers) {
  Settings settings;
  settings.reserve(numbers.size());
  for (const auto& [name, value] : numbers) settings.push_back({name, std::to_string(value)});
  return settings;
}

Backend::Backend(const SuitedSoftware& software, bool runs_models) : routines_(software.routines) {
  if (!runs_models) std::erase_if(routines_, [](const Routine* routine) { return routine->in_models_only; });
}

Feasible<KernelSequence> schedule(std::span<const Unscheduled> kernels, const kernel::Sizes& pins,
                                  const hardware::Machine& machine, Engine& engine) {
  KernelSequence plan;
  plan.reserve(kernels.size());
  for (const Unscheduled& kernel : kernels) {
    kernel::SymbolValues given = kernel.given;
    if (&kernel == &kernels.back()) pin(kernel.executable->program().signature, pins, given);
    Feasible<Mapping> mapping = find_mapping(*kernel.executable, machine, given, engine, kernel.options);
    if (!mapping) return mapping.why();
    plan.push_back({kernel.executable, std::move(*mapping), kernel.routine});
  }
  return plan;
}

Feasible<std::vector<Unscheduled>> Backend::resolve(const hardware::Architecture& chip,
                                                    const std::string& operation, const Settings& arguments,
                                                    const kernel::LoweringOptions& structure,
                                                    const Settings& pins) const {
  Planner planner(*this, chip);
  if (auto why = planner.add(operation, arguments, structure, pins)) return *why;
  return std::move(planner.kernels);
}

Feasible<Unscheduled> Backend::compile(const hardware::Architecture& chip, const kernel::Kernel& kernel,
                                       const Settings& arguments, const kernel::LoweringOptions& structure,
                                       const Settings& pins) const {
  const Routine* compiler = compiler_among(routines_, structure.dtype);
  const Feasible<const Executable*> executable = lowered(chip, kernel, compiler, structure);
  if (!executable) return executable.why();
  return Unscheduled{*executable, compiler, bound(**executable, arguments, pins, structure)};
}

Feasible<const Executable*> Backend::lowered(const hardware::Architecture& chip, const kernel::Kernel& kernel,
                                             const Routine* routine,
                                             const kernel::LoweringOptions& structure) const {
  const std::scoped_lock lock(lowering_);
  std::tuple key{&kernel, routine, structure};
  // The kept bytes are a size of the program, so one program serves any number of them.
  std::get<2>(key).kept_bytes = std::min<std::int64_t>(structure.kept_bytes, 1);
  if (const auto known = executables_.find(key); known != executables_.end()) return &known->second;
  Feasible<kernel::Program> program = lower_with(routine, kernel, chip, std::get<2>(key));
  if (!program) return program.why();
  return &executables_.emplace(std::move(key), std::move(*program)).first->second;
}

}  // namespace tcosim::engine
