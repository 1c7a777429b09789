#include "tcosim/engine/fast/engine.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include <fmt/format.h>

namespace tcosim::engine {
namespace {

/// Ticks are 64-bit.
constexpr double cycle_limit = 1e15;

double total(const EnumArray<Unit, double>& busy) {
  return std::accumulate(busy.values.begin(), busy.values.end(), 0.0);
}

}  // namespace

Bottleneck bottleneck_of(const Estimate& estimate) {
  const double running = estimate.cycles - estimate.launch_cycles;
  if (estimate.launch_cycles > running) return Bottleneck::Launch;
  const Unit busiest = estimate.busy.largest();
  return estimate.busy[busiest] * 2 > running ? static_cast<Bottleneck>(busiest) : Bottleneck::Latency;
}

Misfit Engine::bind(const Executable& executable, const hardware::Machine& machine, Hertz clock,
                    std::span<const std::int64_t> symbols, const kernel::CodeQuality* code) {
  const bool is_same_program = executable_ == &executable && serial_ == executable.serial();
  executable_ = &executable;
  serial_ = executable.serial();
  chip_ = &machine.chip;
  code_ = code != nullptr ? code : &executable.program().code;
  clock_ = clock;
  launch_count_ = 0;
  fits_ = has_traffic_ = false;
  const kernel::Program& program = executable.program();
  if (is_same_program) {
    values_.rebind(symbols);
  } else {
    values_.bind(program.signature.pool, symbols, executable.indices());
  }
  if (values_.failed()) return {Misfit::Cause::Overflow};
  for (const kernel::Requirement& requirement : program.signature.requirements)
    if (values_[requirement.condition] == 0)
      return {.cause = Misfit::Cause::Requirement, .requirement = &requirement};

  EnumArray<kernel::Placement, double> housed;
  for (std::size_t tensor = 0; tensor < program.storage.size(); ++tensor)
    if (const kernel::Placement placement = program.storage[tensor].place.placement;
        placement >= kernel::Placement::OnChip)
      housed[placement] += tensor_bytes(program, values_, tensor);
  // A mesh spreads such tensors over its cores' scratchpads.
  if (chip_->compute.has_mesh())
    housed[kernel::Placement::Scratchpad] +=
        std::exchange(housed[kernel::Placement::OnChip], 0) / static_cast<double>(chip_->compute.cores);
  if (housed[kernel::Placement::OnChip] > chip_->memory.on_chip().size.value)
    return {Misfit::Cause::OnChip, housed[kernel::Placement::OnChip], chip_->memory.on_chip().size.value};

  if (launches_.size() < program.launches.size()) launches_.resize(program.launches.size());
  for (std::size_t index = 0; index < program.launches.size(); ++index)
    if (const Misfit misfit = bind_launch(index, housed[kernel::Placement::Scratchpad])) return misfit;
  const std::span launches(launches_.data(), launch_count_);
  cache_.find_exposures(program, *chip_, values_, launches);
  for (ConcreteLaunch& bound : launches) {
    cache_.find_compulsory(program, *chip_, values_, bound);
    bound.least_cycles = least_cycles(bound);
    if (bound.least_cycles > cycle_limit) return {Misfit::Cause::Overflow};
  }
  if (values_.failed()) return {Misfit::Cause::Overflow};
  fits_ = launch_count_ > 0;
  return {fits_ ? Misfit::Cause::None : Misfit::Cause::Empty};
}

bool Engine::is_bound_to(const Executable& executable, const hardware::Machine& machine,
                         std::span<const std::int64_t> symbols) const {
  return fits_ && executable_ == &executable && serial_ == executable.serial() && chip_ == &machine.chip &&
         std::ranges::equal(values_.symbols(), symbols);
}

Misfit Engine::bind_launch(std::size_t index, double reserved) {
  const kernel::Program& program = executable_->program();
  const kernel::Launch& launch = program.launches[index];
  if (launch.grid.condition != kernel::no_expr && values_[launch.grid.condition] == 0) return {};
  ConcreteLaunch& bound = launches_[launch_count_];
  double blocks = 1;
  for (std::size_t axis = 0; axis < launch.grid.axes.size(); ++axis) {
    bound.counts[axis] = values_[launch.grid.axes[axis].count];
    if (bound.counts[axis] < 1) return {};
    blocks *= static_cast<double>(bound.counts[axis]);
  }
  if (blocks > block_limit) return {Misfit::Cause::Overflow};
  const hardware::Core& core = chip_->compute.core;
  bound.launch = &launch;
  bound.code = code_;
  bound.blocks = static_cast<std::int64_t>(blocks);
  bound.warps = launch.warps != kernel::no_expr ? values_[launch.warps]
                : core.is_simt()                ? core.simt().schedulers
                                                : 1;
  bound.shared.find(core, launch, values_, bound.counts);
  if (const Misfit misfit = fit_block(core, values_, reserved, levels_, bound)) return misfit;
  bind_streams(*executable_, index, core, values_, *tallies_, bound);
  settle_occupancy(core, reserved, bound);
  ++launch_count_;
  return {};
}

double Engine::least_cycles(const ConcreteLaunch& bound) const {
  const MemoryTiming memory(*chip_, clock_, *bound.code);
  const auto blocks = static_cast<double>(bound.blocks);
  const auto on_busiest_core = static_cast<double>(ceil_div(bound.blocks, chip_->compute.cores));
  EnumArray<Unit, double> busy = least_busy(bound, *chip_, memory);
  for (const Transfer& transfer : bound.transfers)
    busy[Unit::Dram] += memory.dram_cycles(transfer) * transfer.least_dram_share * transfer.executions *
                        blocks / on_busiest_core;
  return std::ranges::max(busy.values) * on_busiest_core;
}

double Engine::start_cycles(std::size_t index) const {
  return index == 0 ? code_->start_cycles : code_->restart_cycles;
}

double Engine::launch_cycles(std::size_t index) const {
  return chip_->compute.launch * clock_ + start_cycles(index);
}

TimeLowerBound Engine::lower_bound(std::size_t index) {
  TimeLowerBound bound = bounds_.find(launches_[index], *chip_);
  bound.start_cycles = start_cycles(index);
  return bound;
}

void Engine::set_clock(Hertz clock) {
  clock_ = clock;
  for (ConcreteLaunch& bound : std::span(launches_.data(), launch_count_))
    bound.least_cycles = least_cycles(bound);
}

std::int64_t Engine::resident_blocks() const {
  std::int64_t blocks = 0;
  for (std::size_t index = 0; index < launch_count_; ++index) blocks += launches_[index].resident;
  return blocks;
}

Footprint Engine::footprint() const {
  Footprint most;
  for (const ConcreteLaunch& bound : launches())
    most = {.scratchpad = std::max(most.scratchpad, bound.footprint.scratchpad),
            .registers = std::max(most.registers, bound.footprint.registers),
            .spilled = std::max(most.spilled, bound.footprint.spilled)};
  return most;
}

double Engine::run_wave(const ConcreteLaunch& bound, const Wave& wave, Rounding rounding,
                        const ExecutionOptions& options, Estimate& estimate) {
  const MemoryTiming memory(*chip_, clock_, *bound.code);
  write_records(bound, chip_->compute.core, options.ideal_memory ? nullptr : &memory, wave, rounding,
                core_program_);
  const Location& where = bound.launch->grid.where;
  if (core_program_.serial_cycles * core_program_.slots * static_cast<double>(wave.rounds) > 8 * cycle_limit)
    throw InputError(where, fmt::format("this launch runs for over {:g} cycles", cycle_limit));
  const Executor::Outcome outcome = executor_->run(core_program_, options.skips_periods);
  if (outcome.end == Executor::Outcome::End::Deadlock) throw_deadlock(*bound.launch, executor_->stuck());
  if (outcome.end == Executor::Outcome::End::NoPeriod)
    throw InputError(where, "this launch never settles into a period, and is too long to execute in full");
  estimate.approximate |= outcome.approximate;
  return outcome.cycles;
}

double Engine::run_launch(const ConcreteLaunch& bound, const ExecutionOptions& options, Estimate& estimate) {
  const std::int64_t full = chip_->compute.cores * bound.resident;
  const std::int64_t left = bound.blocks % full;
  const std::int64_t last_resident = ceil_div(left, chip_->compute.cores);
  const std::array<Wave, 2> waves{
      {{bound.resident, bound.blocks / full, static_cast<double>(chip_->compute.cores)},
       {last_resident, left > 0 ? 1 : 0,
        static_cast<double>(left) / static_cast<double>(std::max<std::int64_t>(last_resident, 1))}}};
  double cycles = 0;
  for (const Wave& wave : waves) {
    if (wave.rounds == 0) continue;
    double time = run_wave(bound, wave, Rounding::Down, options, estimate);
    EnumArray<Unit, double> busy = core_program_.busy_cycles;
    if (bound.is_irregular) {
      // Interpolate between the two roundings of the trip counts, by the mean block's work.
      const double upper = run_wave(bound, wave, Rounding::Up, options, estimate);
      const double span = total(core_program_.busy_cycles) - total(busy);
      const double share =
          span > 0 ? std::clamp((core_program_.mean_busy_cycles - total(busy)) / span, 0.0, 1.0) : 0;
      time += share * (upper - time);
      for (const Unit unit : values_of<Unit>())
        busy[unit] += share * (core_program_.busy_cycles[unit] - busy[unit]);
    }
    cycles += time;
    for (const Unit unit : values_of<Unit>())
      estimate.busy[unit] += busy[unit] * static_cast<double>(wave.rounds);
  }
  if (bound.is_irregular) {
    estimate.approximate = true;
    // Cores idle while a long block that started late finishes, unless they take the longest first.
    const double longest = run_wave(bound, {1, 1, 1}, Rounding::LongestBlock, options, estimate);
    const double work = total(core_program_.busy_cycles);
    const double beyond_mean = work > 0 && !bound.launch->overlaps_blocks
                                   ? longest * std::max(0.0, 1 - core_program_.mean_busy_cycles / work)
                                   : 0;
    cycles = std::max(longest, cycles + beyond_mean * (1 - 1.0 / static_cast<double>(chip_->compute.cores)));
  }
  return estimate.approximate && !options.ideal_memory ? std::max(cycles, bound.least_cycles) : cycles;
}

Estimate Engine::execute(const ExecutionOptions& options) {
  Estimate estimate{.launches = static_cast<int>(launch_count_)};
  for (std::size_t index = 0; index < launch_count_; ++index) {
    ConcreteLaunch& bound = launches_[index];
    if (!has_traffic_) cache_.find_traffic(executable_->program(), *chip_, values_, bound);
    const auto blocks = static_cast<double>(bound.blocks);
    estimate.activity.add(bound.activity, blocks);
    for (const Transfer& transfer : bound.transfers) {
      estimate.activity.dram += Bytes{transfer.bytes * transfer.dram_share * transfer.executions * blocks};
      estimate.activity.transferred +=
          Bytes{transfer.bytes * transfer.mesh_hops * transfer.executions * blocks};
    }
    estimate.launch_cycles += launch_cycles(index);
    estimate.cycles += launch_cycles(index) + run_launch(bound, options, estimate);
  }
  has_traffic_ = true;
  // Even a launch that does nothing takes a cycle, so rates stay finite.
  estimate.cycles = std::max(estimate.cycles, 1.0);
  estimate.clock = clock_;
  estimate.time = estimate.cycles / clock_;
  estimate.bottleneck = bottleneck_of(estimate);
  if (estimate.bottleneck == Bottleneck::Dram && chip_->memory.dram().is_sram)
    estimate.bottleneck = Bottleneck::Sram;
  return estimate;
}

}  // namespace tcosim::engine
