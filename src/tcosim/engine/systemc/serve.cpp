#include "tcosim/engine/systemc/serve.hpp"

#include <thread>

#include "tcosim/engine/detailed/wire.hpp"
#include "tcosim/engine/systemc/dispatcher.hpp"
#include "tcosim/engine/systemc/warm_cache.hpp"
#include "tcosim/kernel/lowered/text.hpp"

namespace tcosim::engine {
namespace {

constexpr double progress_reports = 500;

void tell(int descriptor, MessageKind kind, const auto& content) {
  Message message(kind);
  message.put(content);
  message.send(descriptor);
}

Simulation run(const SimulationRequest& order, int descriptor) {
  const Executable executable(kernel::parse_program({"the lowered program", order.program}));
  const kernel::Program& program = executable.program();
  const hardware::Machine machine{order.chip};
  const hardware::Architecture& chip = machine.chip;
  const kernel::SymbolValues symbols = program.signature.bind({});
  Engine engine;
  if (const Misfit misfit = engine.bind(executable, machine, order.clock, symbols))
    throw std::logic_error(describe(misfit, program.signature));
  Simulation result{.estimate = engine.execute({.ideal_memory = order.options.ideal_memory})};
  kernel::Evaluator values;
  values.bind(program.signature.pool, symbols, executable.indices());

  Tracer tracer;
  Accounts accounts;
  std::vector<RunningLaunch> launches;
  for (const ConcreteLaunch& bound : engine.launches())
    launches.emplace_back(executable, bound, chip.compute.core, values, accounts);
  MemorySystem memory(chip, order.clock, program.code, tracer);
  Addresses addresses(program, memory.map(), values);
  const CoreContext context{chip, program, memory, addresses, tracer, accounts, order.options.ideal_memory};
  std::vector<std::unique_ptr<CoreModule>> cores;
  while (std::ssize(cores) < chip.compute.cores)
    cores.push_back(
        (chip.compute.core.is_simt() ? make_simt_core : make_systolic_core)(context, cores.size()));
  const Dispatcher dispatcher("dispatcher", engine, launches, cores, memory, order.options.seed);
  if (!order.options.ideal_memory) warm_cache(program, engine, chip, addresses, memory);
  if (order.options.traces) tracer.start("core 0");

  const double expected = result.estimate.cycles;
  do {
    sc_core::sc_start(span_of(ticks_of(std::max(1.0, expected / progress_reports))));
    tell(descriptor, MessageKind::Progress, std::min(0.99, cycles_of(now()) / expected));
  } while (sc_core::sc_pending_activity());
  if (values.failed()) throw InputError({}, "an index overflows, or divides by zero");

  Estimate& estimate = result.estimate;
  estimate.cycles = std::max(1.0, cycles_of(dispatcher.end()));
  estimate.time = estimate.cycles / order.clock;
  estimate.approximate = false;
  estimate.activity.dram = Bytes{memory.counts().dram_bytes};
  estimate.busy = {};
  for (const auto& core : cores)
    std::ranges::transform(estimate.busy.values, core->busy().values, estimate.busy.values.begin(),
                           std::ranges::max);
  estimate.busy[Unit::Dram] = memory.busy_cycles();
  estimate.bottleneck = bottleneck_of(estimate);

  const double ticks = ticks_per_cycle * static_cast<double>(cores.size() * cores.front()->ledger_count());
  for (const Cause cause : values_of<Cause>()) result.causes[cause] = accounts.causes[cause] / ticks;
  result.instructions = accounts.instructions;
  for (InstructionCost& cost : result.instructions) {
    cost.busy /= ticks;
    cost.waited /= ticks;
  }
  result.memory = memory.counts();
  result.trace = tracer.trace();
  return result;
}

}  // namespace

int serve_order(int descriptor) {
  std::optional<Message> order = Message::receive(descriptor);
  if (!order) return 2;
  // No second order comes, so this read returns only when the parent has gone.
  std::thread([descriptor] {
    Message::receive(descriptor);
    std::_Exit(1);
  }).detach();
  try {
    return message_of(run(order_in(*order), descriptor)).send(descriptor) ? 0 : 1;
  } catch (const InputError& error) {
    tell(descriptor, MessageKind::Refusal, error.placed_summary());
  } catch (const std::exception& error) {
    tell(descriptor, MessageKind::Failure, std::string(error.what()));
  }
  return 1;
}

}  // namespace tcosim::engine
