#include "tcosim/engine/detailed/simulation.hpp"

#include <cmath>

#include <fmt/format.h>

#include "tcosim/engine/detailed/wire.hpp"
#include "tcosim/engine/detailed/worker_process.hpp"
#include "tcosim/kernel/lowered/text.hpp"

namespace tcosim::engine {
namespace {

constexpr double steps_per_second = 4e7;
/// Limits on things that each take memory in the worker.
constexpr double block_limit = 1 << 24;
constexpr double warp_limit = 1 << 17;
constexpr double line_limit = 1 << 23;

void check_limit(double count, double limit, std::string_view things) {
  if (count > limit)
    throw InputError({},
                     fmt::format("the detailed engine would need {} {}, over its limit of {}",
                                 with_commas(count), things, with_commas(limit)),
                     "take smaller sizes or a smaller chip, or the fast engine");
}

double line_bytes(const hardware::Architecture& chip) {
  return std::max(chip.memory.on_chip().line, chip.compute.core.dma.granule).value;
}

/// The memory requests of one execution of a transfer.
double requests_of(const Transfer& transfer, const hardware::Architecture& chip) {
  return transfer.bytes /
         std::min(line_bytes(chip), std::max(transfer.run_bytes, chip.compute.core.dma.granule.value));
}

void check_limits(const Engine& engine, const hardware::Architecture& chip) {
  check_simulation_steps(simulation_steps(engine, chip));
  check_limit(chip.memory.on_chip().size.value * chip.memory.on_chip().usable / line_bytes(chip), line_limit,
              "lines on chip");
  for (const ConcreteLaunch& bound : engine.launches()) {
    check_limit(static_cast<double>(bound.blocks), block_limit, "blocks");
    check_limit(
        static_cast<double>(std::min(bound.blocks, chip.compute.cores * bound.resident)) * bound.warps,
        warp_limit, "warps at once");
    for (const Transfer& transfer : bound.transfers)
      check_limit(requests_of(transfer, chip), line_limit, "requests for one tile");
  }
}

}  // namespace

void check_simulation_steps(double steps) {
  if (steps > simulation_step_limit)
    throw InputError(
        {},
        fmt::format(
            "the detailed engine would take about {:.2g} steps, or {} minutes, over its limit of {:g}", steps,
            with_commas(steps / steps_per_second / 60), simulation_step_limit),
        "take smaller sizes, or the fast engine");
}

double simulation_steps(const Engine& engine, const hardware::Architecture& chip) {
  const hardware::Core& core = chip.compute.core;

  double steps = 0;
  for (const ConcreteLaunch& bound : engine.launches()) {
    double each = 0;
    for (const Transfer& transfer : bound.transfers)
      each += 4 * transfer.executions * (1 + requests_of(transfer, chip));
    std::array<double, kernel::loop_depth_limit + 1> executions{1};
    std::size_t depth = 0;
    for (const Step& step : bound.steps) {
      if (step.kind == Step::Kind::Loop) {
        executions[depth + 1] = executions[depth] * step.trips.mean;
        ++depth;
      }
      each += executions[depth] * static_cast<double>(core.is_simt() ? bound.warps : 1);
      if (step.kind == Step::Kind::End) --depth;
    }
    if (core.is_simt()) {
      const hardware::MatrixInstruction& shape = core.simt().instruction;
      const double width = shape.asynchronous ? 64 : shape.n;
      each += bound.activity.lane_ops / core.simt().warp_size;
      if (bound.compute_busy[Unit::Matrix] > 0)
        each += 1.5 * bound.activity.issued_macs * shape.warps / (shape.m * width * shape.k);
    } else {
      each += bound.activity.issued_macs / (core.matrix.rows * core.matrix.cols * core.matrix.rows);
    }
    steps += each * static_cast<double>(bound.blocks);
  }
  return steps;
}

Simulation simulate(const Executable& executable, const kernel::SymbolValues& symbols,
                    const hardware::Machine& machine, Hertz clock, const SimulationOptions& options,
                    const SimulationProgress& progress) {
  if (machine.chip.compute.has_mesh() || !machine.chip.memory.has_dram())
    throw InputError({},
                     fmt::format("the detailed engine does not model {}",
                                 machine.chip.compute.has_mesh() ? "a mesh of cores" : "a chip with no DRAM"),
                     "use the fast engine");
  Engine engine;
  if (const Misfit misfit = engine.bind(executable, machine, clock, symbols))
    throw InfeasibleError({Obstacle::Kernel, describe(misfit, executable.program().signature)});
  check_limits(engine, machine.chip);
  // The fast engine finds most deadlocks, and reports them with the lines of the user's own file.
  engine.execute();

  WorkerProcess worker;
  message_of(
      SimulationRequest{machine.chip, clock, kernel::print_program(executable.program(), symbols), options})
      .send(worker.descriptor());
  while (std::optional<Message> message = Message::receive(worker.descriptor())) {
    if (message->kind() == MessageKind::Result) return simulation_in(*message);
    if (message->kind() == MessageKind::Progress) {
      double done = 0;
      message->get(done);
      if (progress) progress(done);
      continue;
    }
    std::string text;
    message->get(text);
    if (message->kind() == MessageKind::Refusal) throw InputError({}, text);
    throw std::runtime_error("the detailed engine's worker failed: " + text);
  }
  throw std::runtime_error("the detailed engine's worker " + worker.fate());
}

}  // namespace tcosim::engine
