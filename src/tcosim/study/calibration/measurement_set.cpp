#include "tcosim/study/calibration/measurement_set.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/support/threads/loop.hpp"
#include "tcosim/system/deployment/rerun.hpp"
#include "tcosim/system/serving/serving.hpp"

namespace tcosim::study {
namespace {

/// The most of the scratchpad that a resident input may take. The rest is left for tiles.
constexpr double resident_share = 0.75;

kernel::LoweringOptions structure_of(ElementType dtype, std::span<const KernelCall::Operand> operands,
                                     const hardware::Architecture& chip, const Setup& setup) {
  constexpr EnumArray<Warmth, kernel::Placement> placements{
      {kernel::Placement::Dram, kernel::Placement::Fresh, kernel::Placement::Warm}};
  kernel::LoweringOptions structure{.dtype = dtype, .placement = placements[setup.warm]};
  for (const KernelCall::Operand& operand : operands) {
    if (!operand.is_weight || setup.warm == Warmth::None) continue;
    const double to_fill =
        setup.copies_stop_at_cache ? std::ceil(chip.memory.on_chip().size.value / operand.bytes) : HUGE_VAL;
    structure.places[operand.tensor] =
        setup.warm == Warmth::Activations
            ? kernel::TensorPlacement{}
            : kernel::TensorPlacement{kernel::Placement::Warm,
                                      std::llround(std::clamp<double>(to_fill, 1, setup.weight_copies))};
  }
  if (setup.larger_input_resident && !chip.compute.core.is_simt() && operands.size() > 1) {
    const auto larger =
        std::ranges::max_element(operands.first(operands.size() - 1), {}, &KernelCall::Operand::bytes);
    if (larger->bytes <= resident_share * chip.compute.core.scratchpad.size.value)
      structure.places[larger->tensor] = {kernel::Placement::Scratchpad};
  }
  return structure;
}

/// The kernels that a row's timer sees, in their order.
Feasible<std::vector<engine::Unscheduled>> kernels_of(const KernelCall& call, const engine::Backend& backend,
                                                      const hardware::Architecture& chip,
                                                      const Setup& setup) {
  std::vector<engine::Unscheduled> kernels;
  const auto add = [&](const std::string& kernel, const kernel::Sizes& sizes,
                       const kernel::LoweringOptions& options) -> std::optional<Infeasible> {
    const Feasible<std::vector<engine::Unscheduled>> resolved =
        backend.resolve(chip, kernel, engine::as_settings(sizes), options);
    if (!resolved) return resolved.why();
    for (const engine::Unscheduled& each : *resolved)
      if (!setup.quantised_inputs || each.executable->program().signature.name != "quantise")
        kernels.push_back(each);
    return std::nullopt;
  };
  if (!call.layer) {
    if (auto why = add(call.op.kernel, call.op.sizes, structure_of(call.dtype, call.operands, chip, setup)))
      return *why;
    return kernels;
  }
  workload::OperatorGraph graph = call.layer->graph;
  call.layer->numerics.apply(graph, chip);
  for (const workload::Operator& op : graph.operators()) {
    if (setup.matmuls_only && op.macs == 0) continue;
    std::vector<KernelCall::Operand> weights;
    if (!op.weight.empty()) weights.push_back({op.weight, call.layer->numerics.weight_bytes(op).value, true});
    kernel::LoweringOptions options = structure_of(op.dtype.value_or(call.dtype), weights, chip, setup);
    options.result = op.result.dtype;
    options.weight = op.weights.dtype;
    if (auto why = add(std::string(op.kernel_name()), op.sizes, options)) return *why;
  }
  return kernels;
}

Seconds roofline(const KernelCall& call, const hardware::Architecture& chip,
                 const engine::Activity& activity) {
  Bytes bytes;
  for (const KernelCall::Operand& operand : call.operands) bytes += Bytes{operand.bytes};
  // Use the peak of the units that lowering chose.
  double peak = chip.compute.peak_lane_macs();
  for (const ElementType type : values_of<ElementType>())
    if (activity.matrix_macs[type] > 0) peak = chip.compute.peak_macs(type);
  return std::max(Seconds{call.op.macs / peak}, bytes / chip.memory.dram().bandwidth);
}

/// Gives a row's workload what its set-up says of the load, unless the row says so itself.
void apply_setup(const Setup& setup, const Settings& row, workload::Workload& workload) {
  auto& serving = std::get<workload::Serving>(workload.task);
  const auto apply = [&](std::string_view key, const std::optional<double>& value, auto& member) {
    if (value && find_setting(row, key) == nullptr) number_in(member).set(value);
  };
  if (setup.chunk_beyond_prompt)
    apply("chunk_tokens",
          serving.prompt_tokens + serving.concurrency.value_or(0) + *setup.chunk_beyond_prompt,
          serving.chunk_tokens);
  apply("waves", setup.waves, serving.waves);
  apply("length_spread", setup.length_spread, serving.length_spread);
  apply("sent_together", setup.sent_together, serving.sent_together);
  apply("usable_memory", setup.usable_memory, workload.usable_memory);
  apply("experts_in_use", setup.experts_in_use, workload.routing.share_in_use);
  if (setup.experts_in_use) apply("expert_skew", 0, workload.routing.skew);
}

/// Deploys a row as `run` would.
std::optional<Infeasible> serve(MeasurementSet::Case& each) {
  MeasurementSet::Stack& stack = *each.stack;
  const hardware::Machine& machine = stack.machine();
  workload::Workload& workload = each.job->workload;
  apply_setup(stack.source.setup, each.call().keys, workload);

  const std::scoped_lock lock(stack.deploying);
  system::Devices devices;
  for (const hardware::ChipDescription* other : system::pool_chips(*each.job)) {
    if (other == nullptr) {
      devices.push_back(stack.device);
    } else {
      const hardware::Silicon silicon(*other);
      devices.push_back(std::make_shared<system::Device>(
          *other, silicon, system::GraphRunner(silicon.machine, {&stack.source.software, other->chip})));
    }
  }
  const Feasible<system::Deployment> served = system::deploy(*each.job, devices);
  if (!served) return served.why();
  const system::Outcome& outcome = served->outcome();
  const workload::Mesh& plan = outcome.plan;
  each.prediction.time = outcome.tpot.mean;
  each.prediction.ttft = outcome.simulated > 0 ? outcome.median_ttft : outcome.ttft.mean;
  each.prediction.tokens_per_second = outcome.perf;
  each.prediction.power = {};
  for (const system::Pool& pool : served->pools)
    each.prediction.power += pool.outcome.mean_power * pool.outcome.plan.chips();

  const hardware::Architecture& chip = machine.chip;
  const workload::Pass prompt{
      .prefills = {1, workload.serving().prompt_tokens, workload.serving().prompt_tokens}};
  const double peak = std::max({chip.compute.peak_macs(each.call().dtype),
                                chip.compute.peak_macs(ElementType::Bf16), chip.compute.peak_lane_macs()});
  const double prefill =
      workload::build_graph(*each.job->model.transformer, prompt).macs() / (peak * plan.chips());
  each.prediction.roofline =
      each.call().work == hardware::WorkKind::Power
          ? machine.tdp.value * plan.chips()
          : ((outcome.memory.weights + outcome.memory.state) / chip.memory.dram().bandwidth).value +
                (devices.size() > 1 ? 0 : prefill * (outcome.batch - 1) / workload.output_tokens);
  return std::nullopt;
}

std::optional<Infeasible> train(MeasurementSet::Case& each) {
  MeasurementSet::Stack& stack = *each.stack;
  const std::scoped_lock lock(stack.deploying);
  const Feasible<system::Deployment> trained = system::deploy(*each.job, system::Devices{stack.device});
  if (!trained) return trained.why();
  const system::Outcome& outcome = trained->outcome();
  each.prediction.time = outcome.time;
  each.prediction.power = outcome.mean_power * outcome.plan.chips();
  each.prediction.roofline = outcome.time.value * outcome.utilisation;
  return std::nullopt;
}

/// Whether a row is of a kind that has been measured: real libraries' kernels, or collectives within a node.
bool is_like_measured(const MeasurementSet::Case& each) {
  const MeasurementSet::Stack& stack = *each.stack;
  if (each.call().work == hardware::WorkKind::Training) return !stack.software.trainers.empty();
  if (each.job) return !stack.software.servers.empty();
  if (const auto& call = each.call().collective)
    return !stack.source.software.collectives.empty() &&
           (call->routes_tokens() || call->ranks <= stack.machine().chip.network.scale_up_domain());
  return std::ranges::all_of(each.plan, &engine::ScheduledKernel::is_from_library);
}

/// Predicts what the set-up's timer would show. The plan's estimates must be up to date.
std::optional<Infeasible> read_timer(MeasurementSet::Case& each, engine::Engine& engine) {
  const KernelCall& call = each.call();
  const hardware::Machine& machine = each.stack->machine();
  const Setup& setup = each.stack->source.setup;
  Prediction& prediction = each.prediction;
  if (each.job) return call.work == hardware::WorkKind::Training ? train(each) : serve(each);
  if (call.collective) {
    engine::Collective sent = *call.collective;
    // Where links end with the host, ranks that fill only a part of each host have fewer peers on them.
    if (const hardware::Network& network = machine.chip.network;
        call.ranks_per_node && network.scale_up_domain() <= network.chips_per_host)
      sent.stride = ceil_div(network.scale_up_domain(), *call.ranks_per_node);
    const Feasible<Seconds> time =
        system::collective_time(sent, machine.chip, each.stack->software.collectives);
    if (!time) return time.why();
    prediction.time = setup.reading(*time, {});
    prediction.roofline =
        setup.reading(system::collective_roofline(*call.collective, machine.chip), {}).value;
    return std::nullopt;
  }
  Seconds host;
  for (const engine::ScheduledKernel& mapped : each.plan)
    if (mapped.routine != nullptr) host += mapped.routine->host;
  Feasible<engine::Sustained> sustained =
      engine::run_sustained(each.plan, machine, engine, setup.throttle_onset);
  if (!sustained) return sustained.why();
  engine::Sustained& run = *sustained;
  if (each.is_detailed) system::rerun(each.plan, machine, run);
  Seconds unseen;
  if (setup.launch == LaunchMode::Profiled)
    for (const engine::Estimate& estimate : run.estimates)
      unseen += machine.chip.compute.launch * estimate.launches;
  prediction.time = setup.reading(run.time - unseen, host);
  prediction.roofline = setup.reading(roofline(call, machine.chip, run.activity), host).value;
  return std::nullopt;
}

/// Runs `step` on each case in parallel, then times it. A case that cannot run does not stop the others.
template <class Step>
void for_each_case(std::span<MeasurementSet::Case* const> cases, Step step) {
  tbb::enumerable_thread_specific<engine::Engine> engines;
  parallel_for(all_threads, cases.size(), [&](std::size_t row) {
    MeasurementSet::Case* const each = cases[row];
    if (!each->runs()) return;
    try {
      std::optional<Infeasible> why = step(*each, engines.local());
      if (!why) why = read_timer(*each, engines.local());
      if (why) {
        each->prediction.note = why->reason;
      } else {
        each->prediction.trust.is_validated &= is_like_measured(*each);
      }
    } catch (const InputError& error) {
      each->prediction.note = error.placed_summary();
    }
  });
}

bool is_same_call(const MeasurementSet::Case& one, const MeasurementSet::Case& other) {
  const auto key = [](const MeasurementSet::Case& each) {
    return std::tie(each.stack, each.call().dtype, each.call().op.kernel, each.call().op.sizes,
                    each.call().variant);
  };
  return key(one) == key(other);
}

bool is_of(const KernelCall& call, const hardware::ChipDescription& chip) {
  const std::string name = lower_case(std::filesystem::path(call.chip).filename().string());
  return std::ranges::any_of(chip.lineage, [&](const std::string& own) {
    return name == lower_case(own) || name == lower_case(own) + ".yaml";
  });
}

}  // namespace

MeasurementSet::Stack::Stack(Target& on, Source& with)
    : target(on),
      source(with),
      software(&with.software, on.description.chip),
      chosen(on.silicon.machine, software) {}

void MeasurementSet::Stack::use(system::GraphRunner runner) {
  // A chip's residual is part of the software that stands for all chips' engines.
  const double simulated = source.software.maturity.value_or(0);
  const double quality =
      simulated > 0
          ? std::min(1.0, target.description.chip.commercial.maturity.shipped.value_or(1) / simulated)
          : 1;
  if (runner.kernel_quality() != quality) runner = runner.with_kernel_quality(quality);
  device = std::make_shared<system::Device>(target.description, target.silicon, std::move(runner));
  is_stale = false;
}

MeasurementSet::MeasurementSet(std::span<const KernelTable> tables, const hardware::ChipDescription* chip) {
  for (const KernelTable& table : tables) {
    // Names are ignored only if all tables name the same chip; else a table of another chip would count.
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

void MeasurementSet::add(const KernelTable& table, std::size_t row, const hardware::ChipDescription* chip) {
  const KernelCall& call = table.calls[row];
  const auto [entry, is_new] = named_.try_emplace({&table, call.chip, call.source, call.software});
  auto& [stack, fault] = entry->second;
  if (is_new) {
    const std::filesystem::path folder = std::filesystem::path(table.csv.file).parent_path();
    try {
      Target& target = target_for({call.chip, {}, folder}, chip);
      Source& source = source_for({call.source, {}, folder}, {call.software, {}, folder});
      stack = &stacks_.try_emplace({&target, &source}, target, source).first->second;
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
  if (!call.keys.empty()) load_job(added);
}

void MeasurementSet::load_job(Case& added) {
  const KernelCall& call = added.call();
  Settings keys = call.keys;
  if (const Setting* weights = find_setting(added.stack->source.settings, "fp8_weights");
      weights != nullptr && call.dtype == ElementType::Fp8 && find_setting(keys, "weights") == nullptr)
    keys.emplace_back(*weights).path = "weights";
  try {
    added.job = std::make_shared<workload::Job>(workload::load_job(keys, call.keys.front().where));
    auto& model = added.job->model.transformer;
    model = models_.try_emplace({added.table, call.keys.front().text}, model).first->second;
  } catch (const InputError& error) {
    added.prediction.note = error.placed_summary();
  }
}

MeasurementSet::Target& MeasurementSet::target_for(const Reference& name,
                                                   const hardware::ChipDescription* chip) {
  const SourceFile file = chip == nullptr ? open_source(CatalogueKind::Chip, name) : SourceFile{};
  if (!targets_.contains(file.name)) {
    const hardware::ChipDescription description = chip == nullptr ? hardware::parse_chip(file) : *chip;
    targets_.emplace(file.name, Target{description, hardware::Silicon(description)});
  }
  return targets_.at(file.name);
}

MeasurementSet::Source& MeasurementSet::source_for(const Reference& name, const Reference& software) {
  const SourceFile file = name.name.empty() ? SourceFile{} : open_source(CatalogueKind::Setup, name);
  const std::string key =
      file.name + '\n' + (software.name.empty() ? "" : open_source(CatalogueKind::Software, software).name);
  if (!sources_.contains(key)) {
    Source source;
    if (!name.name.empty()) source.settings = load_into(source.setup, file, setup_keys);
    if (!software.name.empty()) source.setup.software = software;
    if (!source.setup.software.name.empty()) source.software = engine::load_software(source.setup.software);
    sources_.emplace(key, std::move(source));
  }
  return sources_.at(key);
}

std::vector<MeasurementSet::Case*> MeasurementSet::all() {
  std::vector<Case*> cases;
  cases.reserve(cases_.size());
  for (Case& each : cases_) cases.push_back(&each);
  return cases;
}

void MeasurementSet::use_detailed_engine() {
  for (Case& each : cases_) {
    if (!each.call().keys.empty())
      throw InputError({each.table->csv.file},
                       "the detailed engine takes tables of kernels, not of serving or training",
                       "leave --engine out");
    each.is_detailed = true;
  }
}

void MeasurementSet::choose(std::span<Case* const> some) {
  // Constants may have changed since the last call, so programs and schedules are rebuilt.
  std::map<Stack*, std::shared_ptr<const engine::Backend>> backends;
  for (Case* each : some) {
    Stack* stack = each->stack;
    if (stack == nullptr) continue;
    const auto [entry, is_new] = backends.try_emplace(stack);
    if (is_new) {
      entry->second = std::make_shared<engine::Backend>(stack->software);
      stack->software.merge_entries();
      stack->use(stack->chosen = system::GraphRunner(stack->machine(), stack->software));
    }
    each->backend = entry->second;
    each->plan.clear();
  }
  // Rows that try different schedules for one call are adjacent, so each thread reuses its last kernels.
  tbb::enumerable_thread_specific<std::pair<const Case*, std::vector<engine::Unscheduled>>> latest;
  for_each_case(some, [&](Case& each, engine::Engine& engine) -> std::optional<Infeasible> {
    const KernelCall& call = each.call();
    if (call.collective || each.job) return std::nullopt;
    Stack& stack = *each.stack;
    auto& [last, kernels] = latest.local();
    if (last == nullptr || !is_same_call(*last, each)) {
      Feasible<std::vector<engine::Unscheduled>> resolved =
          kernels_of(call, *each.backend, stack.machine().chip, stack.source.setup);
      if (!resolved) return resolved.why();
      kernels = std::move(*resolved);
      last = &each;
    }
    Feasible<engine::KernelSequence> plan = engine::schedule(kernels, call.pins, stack.machine(), engine);
    if (!plan) return plan.why();
    each.plan = std::move(*plan);
    return std::nullopt;
  });
}

void MeasurementSet::retime(std::span<Case* const> some) {
  for_each_case(some, [](Case& each, engine::Engine& engine) -> std::optional<Infeasible> {
    const hardware::Machine& machine = each.stack->machine();
    for (engine::ScheduledKernel& mapped : each.plan) {
      const Feasible<engine::Estimate> estimate =
          engine::execute(mapped, machine, machine.chip.compute.clock, engine);
      if (!estimate) return estimate.why();
      mapped.mapping.estimate = *estimate;
    }
    return std::nullopt;
  });
}

void MeasurementSet::refresh() {
  for (auto& [name, target] : targets_) target.silicon = hardware::Silicon(target.description);
  for (auto& [pair, stack] : stacks_)
    if (stack.device)
      stack.use((stack.is_stale ? stack.chosen.retimed(stack.machine()) : stack.device->runner)
                    .with_current_entries());
}

std::vector<MeasurementSet::Stack*> MeasurementSet::stacks() {
  std::vector<Stack*> all;
  all.reserve(stacks_.size());
  for (auto& [pair, stack] : stacks_) all.push_back(&stack);
  return all;
}

}  // namespace tcosim::study
