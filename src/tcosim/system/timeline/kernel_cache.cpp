#include "tcosim/system/timeline/kernel_cache.hpp"

#include <algorithm>

#include "tcosim/engine/power/sustained.hpp"

namespace tcosim::system {
namespace {

/// A schedule must be faster by this share to replace one whose lower bound is smaller, since hundreds may be
/// that close to the best. Catalogue kernels with no matmul have the most near ties, and take the least of a
/// workload's time, so their margin is wider.
constexpr double least_schedule_gain = 1e-3;
constexpr double least_vector_schedule_gain = 1e-2;
/// Each takes about 10 kB.
constexpr std::size_t most_kept_graphs = 5000;
/// A sweep takes designs with the same times one after another, so a few for each core are enough.
constexpr std::size_t most_kept_chips = 8;

/// Moves the first entry that matches to the front, or else puts a new one there.
template <class Entry, class Matches, class Make>
Entry& touch(std::list<Entry>& entries, Matches matches, Make make) {
  const auto found = std::ranges::find_if(entries, matches);
  if (found == entries.end()) return entries.emplace_front(make());
  entries.splice(entries.begin(), entries, found);
  return entries.front();
}

}  // namespace

SharedPrograms::Call SharedPrograms::call_of(const engine::Unscheduled& kernel) {
  Call call{kernel.executable, kernel.given};
  // What other kernels keep in the scratchpad decides only which candidates fit.
  if (const kernel::SymbolId kept = kernel.executable->program().signature.find_symbol(kernel::kept_size);
      kept != kernel::no_symbol)
    call.second[kept] = 0;
  return call;
}

std::shared_ptr<const engine::CandidateSet> SharedPrograms::find(const engine::Unscheduled& kernel) {
  if (!kernel.options.menu.empty()) return nullptr;
  const std::scoped_lock lock(guard_);
  const auto known = unbound_.find(call_of(kernel));
  return known == unbound_.end() ? nullptr : known->second.lock();
}

void SharedPrograms::keep(const engine::Unscheduled& kernel,
                          const std::shared_ptr<const engine::CandidateSet>& unbound) {
  const std::scoped_lock lock(guard_);
  unbound_[call_of(kernel)] = unbound;
}

Feasible<const CompiledCall*> SharedCode::compile(const hardware::Architecture& chip,
                                                  const workload::Operator& op,
                                                  const kernel::LoweringOptions& structure,
                                                  bool is_input_quantised) {
  const kernel::Kernel* kernel = &op.resolved_kernel();
  const bool has_narrow_input = !op.weight.empty() && structure.result && bits_of(structure.dtype) <= 8;
  {
    const std::scoped_lock lock(guard_);
    if (const auto known =
            calls_.find(std::tie(kernel, op.sizes, structure, has_narrow_input, is_input_quantised));
        known != calls_.end())
      return &known->second;
  }

  CompiledCall call{op.kernel};
  const bool is_users = op.kind == workload::OpKind::UserKernel;
  const Settings sizes = engine::as_settings(op.sizes);
  if (is_users) {
    Feasible<engine::Unscheduled> own = programs_->backend().compile(chip, *kernel, sizes, structure);
    if (!own) return own.why();
    call.kernels.push_back(std::move(*own));
  } else {
    Feasible<std::vector<engine::Unscheduled>> kernels =
        programs_->backend().resolve(chip, kernel->signature.name, sizes, structure);
    if (!kernels) return kernels.why();
    call.kernels = std::move(*kernels);
    if (is_input_quantised)
      std::erase_if(call.kernels, [](const engine::Unscheduled& each) {
        return each.executable->program().signature.name == "quantise";
      });
  }
  for (engine::Unscheduled& each : call.kernels) {
    engine::SearchOptions& options = each.options;
    if (options.menu.empty())
      options.least_gain =
          is_users || each.executable->multiplies() ? least_schedule_gain : least_vector_schedule_gain;
    options.minimises_depth = !options.menu.empty();
  }
  // A library routine brings its own quantising kernel, as a helper.
  const engine::Routine* routine = call.kernels.back().routine;
  if (has_narrow_input && !is_input_quantised &&
      (routine == nullptr || (routine->is_tuned_freely() && routine->before.empty()))) {
    const workload::Operator quantise{
        .kind = workload::OpKind::Quantise,
        .sizes = {{"m", op.size("batch", 1) * op.size("m") + op.size("hot") * op.size("hot_m")},
                  {"n", op.size("k")}}};
    const Feasible<const CompiledCall*> first = compile(chip, quantise,
                                                        {.dtype = structure.result.value_or(structure.dtype),
                                                         .placement = kernel::Placement::Fresh,
                                                         .result = structure.dtype});
    if (!first) return first.why();
    call.quantise = *first;
  }

  const std::scoped_lock lock(guard_);
  bytes_ += sizeof call + call.kernels.size() * sizeof(engine::Unscheduled);
  return &calls_
              .emplace(std::tuple{kernel, op.sizes, structure, has_narrow_input, is_input_quantised},
                       std::move(call))
              .first->second;
}

Feasible<engine::Mapping> SharedCode::search(const engine::Unscheduled& kernel,
                                             const hardware::Machine& machine, engine::Engine& engine) {
  if (!is_reused_)
    return engine::find_mapping(*kernel.executable, machine, kernel.given, engine, kernel.options);
  std::unique_lock lock(guard_);
  engine::KnownCandidates known = candidates_[&kernel];
  lock.unlock();
  const bool is_new = !known.set;
  if (is_new) known.set = programs_->find(kernel);
  Feasible<engine::Mapping> mapping =
      engine::find_mapping(*kernel.executable, machine, kernel.given, engine, kernel.options, &known);
  if (!is_new || !known.set) return mapping;
  if (known.set->is_unbound()) programs_->keep(kernel, known.set);
  lock.lock();
  if (engine::KnownCandidates& kept = candidates_[&kernel]; !kept.set) {
    bytes_ += known.set->bytes();
    kept = std::move(known);
  }
  return mapping;
}

std::shared_ptr<const CompiledGraph> SharedCode::find(const GraphKey& key) {
  const std::scoped_lock lock(guard_);
  const auto known = graphs_.find(key);
  return known == graphs_.end() ? nullptr : known->second;
}

void SharedCode::keep(const GraphKey& key, std::shared_ptr<const CompiledGraph> graph) {
  if (!is_reused_) return;
  const std::scoped_lock lock(guard_);
  if (graphs_.size() >= most_kept_graphs) graphs_.clear();
  graphs_.emplace(key, std::move(graph));
}

Feasible<engine::KernelSequence> SharedTimes::plan_of(const CompiledCall& call,
                                                      const hardware::Machine& machine,
                                                      engine::Engine& engine) {
  if (frozen_) {
    const Feasible<CallTime> chosen = frozen_->time(call, machine, Clocks::Own, engine);
    if (!chosen) return chosen.why();
    engine::KernelSequence plan = *chosen->plan;
    for (engine::ScheduledKernel& mapped : plan) {
      const Feasible<engine::Estimate> estimate =
          engine::execute(mapped, machine, machine.chip.compute.clock, engine);
      if (!estimate) return estimate.why();
      mapped.mapping.estimate = *estimate;
    }
    return plan;
  }

  engine::KernelSequence plan;
  for (const engine::Unscheduled& kernel : call.kernels) {
    Feasible<engine::Mapping> mapping = code_->search(kernel, machine, engine);
    if (!mapping) return mapping.why();
    plan.push_back({kernel.executable, std::move(*mapping), kernel.routine});
  }
  if (call.quantise == nullptr) return plan;
  const Feasible<CallTime> first = time(*call.quantise, machine, Clocks::Own, engine);
  if (!first) return first.why();
  plan.insert(plan.begin(), first->plan->back());
  return plan;
}

Feasible<CallTime> SharedTimes::time(const CompiledCall& call, const hardware::Machine& machine,
                                     Clocks clocks, engine::Engine& engine) {
  // The lock is never held while kernels run. Threads that race find the same result, and the first one's
  // stays.
  std::unique_lock lock(guard_);
  auto known = entries_.find(&call);
  if (known == entries_.end()) {
    lock.unlock();
    Feasible<engine::KernelSequence> plan = plan_of(call, machine, engine);
    if (!plan) return plan.why();
    CallTime own;
    for (const engine::ScheduledKernel& mapped : *plan) {
      const engine::Estimate& estimate = mapped.mapping.estimate;
      own.activity.add(estimate.activity, 1);
      own.load.launches += estimate.launches;
      own.load.bottlenecks[estimate.bottleneck] += estimate.time;
      own.load.times[0] += estimate.time;
    }
    lock.lock();
    known = entries_.emplace(&call, Entry{std::move(*plan), own}).first;
  }
  Entry& entry = known->second;
  CallTime result = entry.time;
  result.plan = &entry.plan;
  auto& times = result.load.times;
  if (clocks == Clocks::Own) std::fill(times.begin() + 1, times.end(), Seconds{});
  if (clocks <= entry.clocks) return result;

  lock.unlock();
  for (const engine::ScheduledKernel& mapped : entry.plan) {
    times[1] +=
        engine::execute(mapped, machine, machine.chip.compute.clock / engine::Load::periods[1], engine)->time;
    for (std::size_t i = 2; i < times.size(); ++i) {
      engine.set_clock(machine.chip.compute.clock / engine::Load::periods[i]);
      times[i] += engine.execute().time;
    }
  }
  lock.lock();
  entry.time.load.times = times;
  entry.clocks = clocks;
  return result;
}

std::shared_ptr<SharedTimes> KernelCache::times_for(const hardware::Architecture& chip,
                                                    const engine::SuitedSoftware& software) {
  if (most_cores_ == 0)
    return std::make_shared<SharedTimes>(
        std::make_shared<SharedCode>(std::make_shared<SharedPrograms>(software), false));
  const engine::CodeTarget target(chip);
  // Declared before the lock, so that other threads need not wait while it is freed.
  std::list<CoreEntry> dropped;
  const std::scoped_lock lock(guard_);
  std::size_t bytes = 0;
  auto end = cores_.begin();
  for (std::size_t count = 0; end != cores_.end() && count < most_cores_; ++count, ++end) {
    bytes += end->code->bytes();
    if (bytes > most_bytes_) break;
  }
  dropped.splice(dropped.end(), cores_, end, cores_.end());

  CoreEntry& core = touch(
      cores_,
      [&](const CoreEntry& each) { return each.target == target && each.routines == software.routines; },
      [&] {
        const auto alike = std::ranges::find_if(cores_, [&](const CoreEntry& each) {
          return each.target.lowers_like(target) && each.routines == software.routines;
        });
        return CoreEntry{
            target, software.routines,
            std::make_shared<SharedCode>(
                alike != cores_.end() ? alike->code->programs() : std::make_shared<SharedPrograms>(software),
                true)};
      });
  if (core.chips.size() > most_kept_chips) core.chips.pop_back();
  return touch(
             core.chips,
             [&](const ChipEntry& each) {
               return each.compute == chip.compute && each.memory == chip.memory;
             },
             [&] { return ChipEntry{chip.compute, chip.memory, std::make_shared<SharedTimes>(core.code)}; })
      .times;
}

}  // namespace tcosim::system
