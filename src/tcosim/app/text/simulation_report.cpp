#include "tcosim/app/text/simulation_report.hpp"

#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/text_table.hpp"
#include "tcosim/kernel/lowered/text.hpp"

namespace tcosim::app {
namespace {

/// Instructions that take a smaller fraction of the time are left out of the text table.
constexpr double least_shown = 0.001;

const kernel::Instruction& instruction_at(const kernel::Program& program,
                                          const engine::InstructionCost& cost) {
  return program.launches[cost.launch].streams[cost.stream].code[cost.position];
}

std::string label_of(const kernel::Program& program, const engine::InstructionCost& cost) {
  return kernel::print_briefly(program, program.launches[cost.launch], instruction_at(program, cost));
}

void add_causes(const std::vector<engine::Simulation>& simulations, double cycles, Report& report) {
  Row causes;
  TextTable table({"where the mean core's cycles went", ">cycles", ">share"});
  for (const engine::Cause cause : values_of<engine::Cause>()) {
    double own = 0;
    for (const engine::Simulation& each : simulations) own += each.causes[cause];
    causes.push_back({std::string(name_of(cause)), own});
    if (own >= 0.5)
      table.add(
          {fmt::format("{}{}",
                       cause >= engine::Cause::Dependence && cause < engine::Cause::Idle ? "waiting: " : "",
                       name_of(cause)),
           with_commas(own), percent(own / cycles)});
  }
  report.fields.push_back({"causes", causes});
  report.text += "\n" + table.str();
}

void add_instructions(const engine::KernelSequence& plan, const std::vector<engine::Simulation>& simulations,
                      double cycles, Report& report) {
  Report::List list{"instructions"};
  TextTable table({"instruction", ">line", ">runs", ">busy cycles", ">share", ">waited before"});
  for (std::size_t i = 0; i < plan.size(); ++i) {
    const kernel::Program& program = plan[i].executable->program();
    for (const engine::InstructionCost& cost : simulations[i].instructions) {
      if (cost.busy + cost.waited == 0) continue;
      const int line = instruction_at(program, cost).where.line;
      list.rows.push_back({{"kernel", program.signature.name},
                           {"launch", std::int64_t{cost.launch}},
                           {"stream", program.launches[cost.launch].streams[cost.stream].name},
                           {"line", std::int64_t{line}},
                           {"instruction", label_of(program, cost)},
                           count_field("executions", cost.executions),
                           {"busy_cycles", cost.busy},
                           {"waited_cycles", cost.waited}});
      if (cost.busy + cost.waited >= least_shown * cycles)
        table.add({(plan.size() > 1 ? program.signature.name + ": " : "") + label_of(program, cost),
                   std::to_string(line), with_commas(cost.executions), with_commas(cost.busy),
                   percent(cost.busy / cycles), with_commas(cost.waited)});
    }
  }
  if (!list.rows.empty()) report.text += "\n" + table.str();
  report.lists.push_back(std::move(list));
}

void add_memory(const std::vector<engine::Simulation>& simulations, TextTable& table, Row& fields) {
  const auto add = [&](const char* name, const char* heading, double engine::MemoryCounts::* hits,
                       double engine::MemoryCounts::* all) {
    double part = 0;
    double whole = 0;
    for (const engine::Simulation& each : simulations) {
      part += each.memory.*hits;
      whole += each.memory.*all;
    }
    fields.push_back(whole > 0 ? Field{name, part / whole} : Field{name});
    if (whole > 0)
      table.add({heading, fmt::format("{} of {}", percent(part / whole), counted(whole, "request"))});
  };
  add("on_chip_hit_rate", "hits on chip", &engine::MemoryCounts::hits, &engine::MemoryCounts::requests);
  add("row_hit_rate", "hits in DRAM's rows", &engine::MemoryCounts::row_hits,
      &engine::MemoryCounts::dram_requests);
}

void add_spread(const std::vector<Seconds>& times, TextTable& table, Row& fields) {
  if (times.empty()) return;
  const auto count = static_cast<double>(times.size());
  double mean = 0;
  double variance = 0;
  for (const Seconds time : times) mean += time.value / count;
  for (const Seconds time : times) variance += std::pow(time.value - mean, 2) / std::max(1.0, count - 1);
  const auto [least, most] = std::ranges::minmax(times);
  fields.push_back({"spread", Row{count_field("runs", count),
                                  {"least_us", least.value * 1e6},
                                  {"mean_us", mean * 1e6},
                                  {"most_us", most.value * 1e6},
                                  {"deviation_us", std::sqrt(variance) * 1e6}}});
  table.add(
      {"spread", fmt::format("{} to {} in {} of the blocks, with a deviation of {:.2f}%", to_string(least),
                             to_string(most), counted(count, "order"), 100 * std::sqrt(variance) / mean)});
}

}  // namespace

void add_simulation(const engine::KernelSequence& plan, const SimulatedPlan& simulated, Report& report) {
  double cycles = 0;
  for (const engine::Simulation& each : simulated.simulations) cycles += each.estimate.cycles;
  report.fields.push_back({"fast_time_us", simulated.fast_time.value * 1e6});
  TextTable table({"", ""});
  table.add({"the fast engine", fmt::format("{}, or {:+.1f}%", to_string(simulated.fast_time),
                                            100 * (simulated.fast_time / simulated.time - 1))});
  add_memory(simulated.simulations, table, report.fields);
  add_spread(simulated.shuffled, table, report.fields);
  report.text += "\n" + table.str();
  add_causes(simulated.simulations, cycles, report);
  add_instructions(plan, simulated.simulations, cycles, report);
  report.notes.emplace_back(
      "These times are the detailed engine's. The fast one chose the schedule and the clock, and the chip's "
      "constants are fitted with it.");
}

// Names in programs are letters, digits and underscores, so none needs escaping.
std::string chrome_trace(const kernel::Program& program, const engine::Simulation& simulation) {
  const auto& [tracks, spans] = simulation.trace;
  std::vector<std::string> events;
  std::map<std::string, std::size_t> groups;
  const auto name = [&](std::string_view kind, std::size_t group, std::size_t track, const std::string& text,
                        std::size_t place) {
    const std::string head = fmt::format(R"("ph":"M","pid":{},"tid":{})", group, track);
    events.push_back(fmt::format(R"({{"name":"{}_name",{},"args":{{"name":"{}"}}}})", kind, head, text));
    events.push_back(
        fmt::format(R"({{"name":"{}_sort_index",{},"args":{{"sort_index":{}}}}})", kind, head, place));
  };
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    const auto [group, is_new] = groups.try_emplace(tracks[track].first, groups.size() + 1);
    if (is_new)
      name("process", group->second, 0, group->first,
           group->first.starts_with("core") ? group->second : tracks.size() + group->second);
    name("thread", group->second, track + 1, tracks[track].second, track);
  }
  const double cycles_per_us = simulation.estimate.clock.value / 1e6;
  for (const engine::Span& span : spans) {
    // Rounding to whole picoseconds keeps adjacent spans from overlapping.
    const auto microseconds = [&](double cycles) { return std::round(cycles / cycles_per_us * 1e6) / 1e6; };
    events.push_back(fmt::format(
        R"({{"name":"{}","ph":"X","pid":{},"tid":{},"ts":{:.6f},"dur":{:.6f},"args":{{"busy":{:.3g}}}}})",
        span.instruction < 0 ? "busy" : label_of(program, simulation.instructions[span.instruction]),
        groups.at(tracks[span.track].first), span.track + 1, microseconds(span.start),
        microseconds(span.end) - microseconds(span.start), span.busy / (span.end - span.start)));
  }
  return fmt::format("{},\"version\":{}}},\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n",
                     trace_mark, output_version, fmt::join(events, ",\n"));
}

}  // namespace tcosim::app
