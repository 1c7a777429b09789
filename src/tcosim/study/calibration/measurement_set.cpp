#include "tcosim/study/calibration/measurement_set.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/support/threads/loop.hpp"
#include "tcosim/system/search/rerun.hpp"
#include "tcosim/system/serving/serving.hpp"

namespace tcosim {
namespace {

/// A resident input leaves the rest of the scratchpad to tiles.
constexpr double resident_share = 0.75;

Structure structure_of(const KernelCall& call, const Chip& chip, const Setup& setup) {
  constexpr EnumArray<Warmth, Home> homes{{Home::Dram, Home::Fresh, Home::Warm}};
  Structure structure{.dtype = call.dtype, .home = homes[setup.warm]};
  for (const KernelCall::Operand& operand : call.operands) {
    if (!operand.is_weight || setup.warm == Warmth::None) continue;
    const double to_fill =
        setup.copies_stop_at_cache ? std::ceil(chip.on_chip.size.value / operand.bytes) : HUGE_VAL;
    structure.places[operand.tensor] =
        setup.warm == Warmth::Activations
            ? Placement{}
            : Placement{Home::Warm, std::llround(std::clamp<double>(to_fill, 1, setup.weight_copies))};
  }
  if (setup.larger_input_resident && !chip.core.is_simt()) {
    const auto larger = std::ranges::max_element(std::span(call.operands).first(call.operands.size() - 1), {},
                                                 &KernelCall::Operand::bytes);
    if (larger->bytes <= resident_share * chip.core.scratchpad.size.value)
      structure.places[larger->tensor] = {Home::Scratchpad};
  }
  return structure;
}

Seconds roofline(const KernelCall& call, const Chip& chip, const Activity& activity) {
  Bytes bytes;
  for (const KernelCall::Operand& operand : call.operands) bytes += Bytes{operand.bytes};
  // The peak is that of the units that lowering chose.
  double peak = static_cast<double>(chip.cores) * chip.core.lanes() * chip.clock.value;
  for (const ElementType type : values_of<ElementType>())
    if (activity.matrix_macs[type] > 0) peak = chip.peak_macs(type);
  return std::max(Seconds{call.op.macs / peak}, bytes / chip.dram.bandwidth);
}

void serve(Bench::Case& each) {
  Bench::Stack& stack = *each.stack;
  const Setup& setup = stack.source.setup;
  const Machine& machine = stack.target.machine;
  Workload& workload = each.job->workload;
  workload.usable_memory = setup.usable_memory;
  workload.experts_in_use = setup.experts_in_use;
  Parallelism plan{workload.tensor_parallel, workload.expert_parallel, workload.pipeline_parallel};
  plan.data = workload.chips / plan.chips();
  const std::scoped_lock lock(stack.serving);
  const Outcome outcome = serve_steadily(*each.job, plan, stack.runner, Role::Both,
                                         {.waves = setup.waves, .together = setup.sent_together});
  each.prediction.time = outcome.tpot.mean;
  each.prediction.power = outcome.mean_power * plan.chips();

  const Chip& chip = machine.chip;
  const Pass prompt{.prompts = {1, workload.prompt_tokens, workload.prompt_tokens}};
  const double peak = std::max({chip.peak_macs(each.call().dtype), chip.peak_macs(ElementType::Bf16),
                                chip.cores * chip.core.lanes() * chip.clock.value});
  const double prefill = build_graph(*each.job->model.transformer, prompt).macs() / (peak * plan.chips());
  each.prediction.roofline =
      each.call().work == WorkKind::Power
          ? machine.tdp.value * plan.chips()
          : ((outcome.memory.weights + outcome.memory.state) / chip.dram.bandwidth).value +
                prefill * (outcome.batch - 1) / workload.output_tokens;
}

/// Measurements cover real libraries' kernels, and collectives within a node.
bool is_like_measured(const Bench::Case& each) {
  const Bench::Stack& stack = *each.stack;
  if (each.job) return !stack.source.software.server.settings.empty();
  if (const auto& call = each.call().collective)
    return !stack.source.software.collectives.empty() &&
           call->ranks <= stack.target.machine.chip.link_domain();
  return each.plan.back().is_from_library();
}

/// The plan's estimates must be up to date.
void read_timer(Bench::Case& each, Engine& engine) {
  const KernelCall& call = each.call();
  const Machine& machine = each.stack->target.machine;
  const Setup& setup = each.stack->source.setup;
  Prediction& prediction = each.prediction;
  if (each.job) return serve(each);
  if (call.collective) {
    prediction.time =
        setup.reading(collective_time(*call.collective, machine.chip, each.stack->collectives), {});
    prediction.roofline = setup.reading(collective_roofline(*call.collective, machine.chip), {}).value;
    return;
  }
  Seconds host;
  for (const Mapped& mapped : each.plan)
    if (mapped.routine != nullptr) host += mapped.routine->host;
  Sustained run = run_sustained(each.plan, machine, engine, setup.throttle_onset);
  if (each.is_detailed) rerun(each.plan, machine, run);
  Seconds unseen;
  if (setup.launch == LaunchMode::Profiled)
    for (const Estimate& estimate : run.estimates) unseen += machine.chip.launch * estimate.launches;
  prediction.time = setup.reading(run.time - unseen, host);
  prediction.roofline = setup.reading(roofline(call, machine.chip, run.activity), host).value;
}

/// One case that cannot run does not stop the others.
template <class Step>
void for_each_case(std::span<Bench::Case* const> cases, Step step) {
  tbb::enumerable_thread_specific<Engine> engines;
  in_parallel(all_threads, cases.size(), [&](std::size_t row) {
    Bench::Case* const each = cases[row];
    if (!each->runs()) return;
    try {
      step(*each, engines.local());
      read_timer(*each, engines.local());
      each->prediction.trust.is_validated &= is_like_measured(*each);
    } catch (const InputError& error) {
      each->prediction.note = error.placed_summary();
    } catch (const Infeasible& infeasible) {
      each->prediction.note = infeasible.what();
    }
  });
}

bool is_same_call(const Bench::Case& one, const Bench::Case& other) {
  const auto key = [](const Bench::Case& each) {
    return std::tie(each.stack, each.call().dtype, each.call().op.kernel, each.call().op.sizes);
  };
  return key(one) == key(other);
}

bool is_of(const KernelCall& call, const ChipDescription& chip) {
  const std::string name = lower_case(std::filesystem::path(call.chip).filename().string());
  return std::ranges::any_of(chip.lineage, [&](const std::string& own) {
    return name == lower_case(own) || name == lower_case(own) + ".yaml";
  });
}

}  // namespace

Bench::Stack::Stack(const KernelLibrary& library, Target& on, Source& with)
    : target(on),
      source(with),
      backend(library, on.machine, &with.software),
      collectives(collective_methods(on.machine.chip, &with.software)),
      runner(library, on.machine, &with.software) {}

Bench::Bench(std::span<const KernelTable> tables, const ChipDescription* chip) {
  for (const KernelTable& table : tables) {
    // Among several tables, one of a single other chip is not meant.
    const bool is_of_one = std::ranges::all_of(tables, [&](const KernelTable& other) {
      return std::ranges::all_of(other.calls,
                                 [&](const KernelCall& call) { return call.chip == table.calls[0].chip; });
    });
    for (std::size_t row = 0; row < table.calls.size(); ++row)
      if (chip == nullptr || is_of_one || is_of(table.calls[row], *chip)) add(table, row, chip);
  }
  if (cases_.empty() && chip != nullptr)
    throw InputError(
        {"--chip"},
        fmt::format("the rows are of several chips, and none is of {}", fmt::join(chip->lineage, " or ")),
        "keep only the rows of one chip");
}

void Bench::add(const KernelTable& table, std::size_t row, const ChipDescription* chip) {
  const KernelCall& call = table.calls[row];
  const auto [entry, is_new] = named_.try_emplace({&table, call.chip, call.source});
  auto& [stack, fault] = entry->second;
  if (is_new) {
    const std::filesystem::path folder = std::filesystem::path(table.csv.file).parent_path();
    try {
      Target& target = target_for({call.chip, {}, folder}, chip);
      Source& source = source_for({call.source, {}, folder});
      stack = &stacks_.try_emplace({&target, &source}, library_, target, source).first->second;
    } catch (const InputError& error) {
      fault = error.placed_summary();
    }
  }
  Case& added =
      cases_.emplace_back(Case{.table = &table, .row = row, .stack = stack, .prediction = {.note = fault}});
  if (stack == nullptr) return;
  Target& target = stack->target;
  const auto [trust, is_first] = target.trust.try_emplace({call.work, call.dtype});
  if (is_first) trust->second = trust_in(target.description, call.work, call.dtype);
  added.prediction.trust = trust->second;
  if (call.serving.empty()) return;
  try {
    added.job = std::make_shared<Job>(load_job(call.serving, call.serving.front().where));
  } catch (const InputError& error) {
    added.prediction.note = error.placed_summary();
  }
}

Bench::Target& Bench::target_for(const Reference& name, const ChipDescription* chip) {
  const SourceFile file = chip == nullptr ? open_source(Shelf::Chip, name) : SourceFile{};
  if (!targets_.contains(file.name)) {
    const ChipDescription description = chip == nullptr ? parse_chip(file) : *chip;
    targets_.emplace(file.name, Target{description, Silicon(description).machine});
  }
  return targets_.at(file.name);
}

Bench::Source& Bench::source_for(const Reference& name) {
  if (name.name.empty()) return sources_[""];
  const SourceFile file = open_source(Shelf::Setup, name);
  if (!sources_.contains(file.name)) {
    Source source;
    source.settings = load_into(source.setup, file, setup_keys);
    if (!source.setup.software.name.empty()) source.software = load_software(source.setup.software);
    sources_.emplace(file.name, std::move(source));
  }
  return sources_.at(file.name);
}

std::vector<Bench::Case*> Bench::all() {
  std::vector<Case*> cases;
  cases.reserve(cases_.size());
  for (Case& each : cases_) cases.push_back(&each);
  return cases;
}

void Bench::use_detailed_engine() {
  for (Case& each : cases_) {
    if (!each.call().serving.empty())
      throw InputError({each.table->csv.file}, "the detailed engine takes tables of kernels, not of serving",
                       "leave --engine out");
    each.is_detailed = true;
  }
}

void Bench::choose(std::span<Case* const> some) {
  for (Case* each : some)
    if (each->job) each->stack->runner.refresh(false);
  // Rows that try schedules on one call follow each other, and share its kernels.
  tbb::enumerable_thread_specific<std::pair<const Case*, std::vector<Unscheduled>>> latest;
  for_each_case(some, [&](Case& each, Engine& engine) {
    const KernelCall& call = each.call();
    if (call.collective || each.job) return;
    Stack& stack = *each.stack;
    auto& [last, kernels] = latest.local();
    if (last == nullptr || !is_same_call(*last, each)) {
      kernels = stack.backend.resolve(call.op.kernel, as_settings(call.op.sizes),
                                      structure_of(call, stack.target.machine.chip, stack.source.setup));
      last = &each;
    }
    each.plan = schedule(kernels, call.pins, stack.target.machine, engine);
  });
}

void Bench::retime(std::span<Case* const> some) {
  for_each_case(some, [](Case& each, Engine& engine) {
    const Machine& machine = each.stack->target.machine;
    for (Mapped& mapped : each.plan)
      mapped.mapping.estimate = execute(mapped, machine, machine.chip.clock, engine);
  });
}

void Bench::refresh() {
  for (auto& [name, target] : targets_) target.machine = Silicon(target.description).machine;
  for (auto& [pair, stack] : stacks_) {
    stack.backend.refresh();
    stack.runner.refresh(true);
  }
}

}  // namespace tcosim
