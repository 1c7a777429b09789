#include "tcosim/engine/systemc/core_module.hpp"

#include <fmt/format.h>

namespace tcosim::engine {

CoreModule::CoreModule(const sc_core::sc_module_name& name, const CoreContext& context, std::size_t number,
                       std::size_t ledgers, Ticks quantum)
    : sc_module(name),
      context_(context),
      core_(context.chip.compute.core),
      ledgers_(ledgers, Ledger(context.accounts)),
      group_(fmt::format("core {}", number)),
      quantum_(quantum),
      loads_("loads", tlm::TLM_READ_COMMAND,
             core_.dma.load_bytes_per_cycle * core_.dma.load_efficiency * context.program.code.loads,
             core_.dma.setup_cycles, context.memory, add_unit("loads")),
      stores_("stores", tlm::TLM_WRITE_COMMAND,
              core_.dma.store_bytes_per_cycle * core_.dma.store_efficiency * context.program.code.stores,
              core_.dma.setup_cycles, context.memory, add_unit("stores")) {
  SC_METHOD(run);
  sensitive << wake_;
  dont_initialize();
}

void CoreModule::prepare(engine::RunningLaunch& launch, std::size_t slots, Retire retire) {
  launch_ = &launch;
  retire_ = std::move(retire);
  slots_.clear();
  TransferSink& sink = *this;
  while (slots_.size() < slots) slots_.emplace_back(launch, core_, sink, context_.accounts);
  adopt_slots();
  fill(now(), Cause::Launch);
}

void CoreModule::begin(std::size_t slot, std::vector<std::int64_t> blocks, Ticks time) {
  slots_[slot].begin(std::move(blocks), time);
  engine::notify_at(wake_, time);
}

void CoreModule::fill(engine::Ticks until, engine::Cause cause) {
  for (Ledger& ledger : ledgers_) ledger.fill(until, cause);
}

void CoreModule::advance_slots() {
  bool any_works = false;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if (!slots_[slot].is_awake()) continue;
    any_works |= slots_[slot].advance();
    const std::optional<engine::Ticks> end = slots_[slot].retire();
    if (!end) continue;
    if (std::ranges::none_of(slots_, &BlockSlot::is_in_use)) fill(*end, Cause::Stores);
    retire_(slot, *end);
  }
  if (any_works) notice_work();
}

void CoreModule::run() {
  const Ticks horizon = now() + quantum_;
  engine::Ticks next = 0;
  do {
    advance_slots();
    next = issue(horizon);
  } while (next <= horizon);
  if (next != engine::never) engine::notify_at(wake_, next);
}

void CoreModule::start(const Item& item, engine::Ticks ready, std::function<void(engine::Ticks)> finish) {
  if (context_.ideal_memory || !item.transfer) return finish(ready);
  const Transfer& transfer = *item.transfer;
  const kernel::Program& program = context_.program;
  const int tensor = transfer.access->tensor;
  const kernel::Placement placement = program.storage[tensor].place.placement;
  DmaQueue::Job job{.pieces = context_.addresses.pieces_of(transfer), .instruction = item.number};
  // An atomic both reads and writes its place.
  if (item.instruction->is_atomic) std::ranges::copy(std::vector(job.pieces), std::back_inserter(job.pieces));
  job.issue = ticks_of(transfer.issue_cycles);
  job.request.is_resident = placement == kernel::Placement::OnChip;
  job.request.is_write_back = program.signature.tensors[tensor].role == kernel::TensorRole::Workspace ||
                              (placement != kernel::Placement::Dram &&
                               context_.chip.memory.on_chip().kind == hardware::OnChipKind::Cache);
  job.request.sharers = static_cast<int>(transfer.sharers);
  job.request.waste = 1 + program.code.run_bytes / transfer.run_bytes;
  const kernel::Instruction& instruction = *item.instruction;
  const int tile = transfer.is_store ? (item.reads.empty() ? -1 : item.reads.front()) : instruction.result;
  const bool touches =
      tile >= 0 &&
      launch_->launch().values[tile].buffer.value_or(kernel::Buffer{kernel::Space::Registers}).space ==
          kernel::Space::Scratchpad;
  job.touch = [this, touches](double bytes) { return touches ? touch_scratchpad(bytes) : 0; };
  job.finish = [this, &item, finish = std::move(finish)](Ticks time, Ticks held) {
    context_.accounts.instructions[item.number].busy +=
        static_cast<double>(held) * static_cast<double>(ledgers_.size());
    finish(time);
    wake_.notify(sc_core::SC_ZERO_TIME);
  };
  (transfer.is_store ? stores_ : loads_).push(ready, std::move(job));
}

EnumArray<engine::Unit, double> CoreModule::busy() const {
  EnumArray<engine::Unit, double> busy;
  busy[Unit::Load] = engine::cycles_of(loads_.used());
  busy[Unit::Store] = cycles_of(stores_.used());
  add_busy(busy);
  return busy;
}

std::vector<engine::BlockedStream> CoreModule::stuck() const {
  const auto found = std::ranges::find_if(slots_, &BlockSlot::is_in_use);
  return found == slots_.end() ? std::vector<engine::BlockedStream>{} : found->stuck();
}

}  // namespace tcosim::engine
