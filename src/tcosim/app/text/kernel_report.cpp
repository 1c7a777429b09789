#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/engine/fast/registers.hpp"
#include "tcosim/study/whatif/resource_gap.hpp"

namespace tcosim::app {
namespace {

/// The estimate for the main kernel, plus the helper kernels that run before it.
engine::Estimate total_of(const engine::Sustained& run) {
  engine::Estimate total = run.estimates.back();
  for (const engine::Estimate& helper : std::span(run.estimates).first(run.estimates.size() - 1)) {
    total.cycles += helper.cycles;
    total.launch_cycles += helper.launch_cycles;
    total.approximate |= helper.approximate;
    for (const engine::Unit unit : values_of<engine::Unit>()) total.busy[unit] += helper.busy[unit];
  }
  total.time = run.time;
  total.activity = run.activity;
  return total;
}

std::string clock_text(Hertz clock, const hardware::Architecture& chip) {
  const std::string text = format_quantity(clock.value, "GHz");
  return clock == chip.compute.clock ? text
                                     : fmt::format("{}, down from {} under the power cap", text,
                                                   format_quantity(chip.compute.clock.value, "GHz"));
}

/// The most registers that a SIMT thread has in any launch, and the most bytes that it spills.
struct ThreadUse {
  double registers = 0;
  double spilled_bytes = 0;
};

ThreadUse thread_use(const engine::ScheduledKernel& scheduled, const hardware::Machine& machine) {
  engine::Engine engine;
  engine.bind(*scheduled.executable, machine, machine.chip.compute.clock, scheduled.mapping.symbols);
  ThreadUse most;
  for (const engine::ConcreteLaunch& launch : engine.launches()) {
    const auto threads = static_cast<double>(launch.warps * machine.chip.compute.core.simt().warp_size);
    most = {std::max(most.registers,
                     std::ceil(launch.footprint.registers.value / threads / engine::register_bytes)),
            std::max(most.spilled_bytes, std::ceil(launch.footprint.spilled.value / threads))};
  }
  return most;
}

}  // namespace

Report kernel_report(const engine::KernelSequence& plan, const engine::Sustained& run,
                     const hardware::Silicon& silicon, const hardware::Trust& trust) {
  const auto& [executable, mapping, routine] = plan.back();
  const kernel::Signature& signature = executable->program().signature;
  const hardware::Machine& machine = silicon.machine;
  const engine::Estimate estimate = total_of(run);
  const engine::Activity& activity = estimate.activity;
  const Joules energy = run.energy;
  const double ops_per_second =
      2 * (activity.macs > 0 ? activity.macs : activity.lane_macs) / estimate.time.value;

  Report report{.kind = "kernel"};
  if (routine == nullptr) {
    report.notes.emplace_back(
        "This is the time of perfect code for this schedule, which real libraries fall short of. For a "
        "kernel of "
        "the catalogue, --software times a library's.");
    report.notes.push_back(basis_sentence(trust, "this chip"));
  } else {
    report.notes.push_back(trust_note(trust, "this kind of kernel in this type"));
  }
  if (plan.back().is_from_library() && !mapping.is_from_menu)
    report.notes.emplace_back(
        "None of the library's own schedules fits this chip, so the best one was searched for.");
  Row busy;
  std::vector<std::string> shares;
  for (const engine::Unit unit : values_of<engine::Unit>()) {
    busy.push_back({std::string(name_of(unit)), estimate.busy[unit] / estimate.cycles});
    shares.push_back(fmt::format("{} {}", name_of(unit), percent(estimate.busy[unit] / estimate.cycles)));
  }
  report.fields = {{"kernel", signature.name},
                   {"chip", machine.chip.name},
                   {"time_us", estimate.time.value * 1e6},
                   count_field("cycles", estimate.cycles),
                   count_field("macs", activity.macs),
                   count_field("issued_macs", activity.issued_macs),
                   count_field("dram_bytes", activity.dram.value),
                   {"ops_per_s", ops_per_second},
                   {"energy_j", energy.value},
                   {"bound", std::string(name_of(estimate.bottleneck))},
                   schedule_field(plan.back()),
                   {"busy", busy},
                   {"approximate", estimate.approximate},
                   {"clock_ghz", run.clock.value / 1e9},
                   routine != nullptr ? Field{"routine", routine->name} : Field{"routine"}};
  Seconds at_full_clock;
  for (const engine::ScheduledKernel& each : plan) at_full_clock += each.mapping.estimate.time;
  report.fields.push_back({"full_clock_time_us", at_full_clock.value * 1e6});
  const bool is_simt = machine.chip.compute.core.is_simt();
  const ThreadUse thread = is_simt ? thread_use(plan.back(), machine) : ThreadUse{};
  report.fields.push_back(is_simt ? count_field("thread_registers", thread.registers)
                                  : Field{"thread_registers"});
  report.fields.push_back(is_simt ? count_field("thread_spilled_bytes", thread.spilled_bytes)
                                  : Field{"thread_spilled_bytes"});
  std::ranges::copy(trust_fields(trust), std::back_inserter(report.fields));

  std::vector<std::string> sizes;
  for (const std::string& name : signature.symbol_names(kernel::SymbolKind::Size))
    if (const std::int64_t value = mapping.symbols[signature.find_symbol(name)]; value != 0)
      sizes.push_back(fmt::format("{}={}", name, value));
  TextTable table({"", ""});
  table.add({"time", fmt::format("{} ({} cycles, {} of them to launch)", to_string(estimate.time),
                                 with_commas(estimate.cycles), with_commas(estimate.launch_cycles))});
  for (std::size_t i = 0; i + 1 < plan.size(); ++i)
    table.add({"of which", fmt::format("{} for {}, which runs first", to_string(run.estimates[i].time),
                                       plan[i].executable->program().signature.name)});
  table.add({"clock", clock_text(run.clock, machine.chip)});
  if (run.clock != machine.chip.compute.clock)
    table.add({"unthrottled", fmt::format("{} for a lone call at the full clock", to_string(at_full_clock))});
  if (routine != nullptr) table.add({"routine", routine->name});
  table.add({"limited by", std::string(study::bottleneck_words(estimate.bottleneck))});
  table.add({"busy", fmt::format("{}", fmt::join(shares, ", "))});
  table.add({"schedule", engine::print_schedule(signature, mapping.symbols)});
  if (is_simt && executable->program().code.counts_registers())
    table.add({"registers",
               fmt::format("{} for each thread{}", thread.registers,
                           thread.spilled_bytes > 0
                               ? fmt::format(", which spills {} bytes", with_commas(thread.spilled_bytes))
                               : "")});
  if (activity.macs > 0)
    table.add({"matmuls", fmt::format("{} MACs at {} TFLOP/s{}", with_commas(activity.macs),
                                      readable(ops_per_second / 1e12),
                                      activity.issued_macs < 1.005 * activity.macs
                                          ? ""
                                          : fmt::format("; with padding, {:.2f}x as many are issued",
                                                        activity.issued_macs / activity.macs))});
  if (activity.macs == 0 && ops_per_second > 0)
    table.add({"multiply-adds", fmt::format("{} at {} TFLOP/s", with_commas(activity.lane_macs),
                                            readable(ops_per_second / 1e12))});
  table.add({machine.chip.memory.has_dram() ? "DRAM" : "SRAM",
             fmt::format("{} at {} GB/s", to_string(activity.dram),
                         readable((activity.dram / estimate.time).value / 1e9))});
  table.add({"energy", fmt::format("{} mJ, a mean of {} W", readable(energy.value * 1e3),
                                   readable((energy / estimate.time).value))});
  report.text =
      paragraph(fmt::format("{}({}) on {}", signature.name, fmt::join(sizes, ", "), machine.chip.name)) +
      "\n" + table.str();
  add_chip_notes(silicon, executable->program().storage.front().type, report.notes);
  return report;
}

}  // namespace tcosim::app
