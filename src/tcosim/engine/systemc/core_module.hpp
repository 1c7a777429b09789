#pragma once

#include <memory>

#include "tcosim/engine/systemc/block_slot.hpp"
#include "tcosim/engine/systemc/dma.hpp"

namespace tcosim::engine {

/// What all the cores of a simulation share.
struct CoreContext {
  const hardware::Architecture& chip;
  const kernel::Program& program;
  MemorySystem& memory;
  Addresses& addresses;
  Tracer& tracer;
  Accounts& accounts;
  bool ideal_memory;
};

/// A core's blocks and its paths to memory. Each style adds the units that do the work.
class CoreModule : public sc_core::sc_module, private TransferSink {
 public:
  /// Called with a slot whose blocks are done, and the time at which they ended.
  using Retire = std::function<void(std::size_t, Ticks)>;

  /// Makes room for the blocks of a launch, which starts now.
  void prepare(RunningLaunch& launch, std::size_t slots, Retire retire);
  void begin(std::size_t slot, std::vector<std::int64_t> blocks, Ticks time);
  /// Attributes the unclaimed time up to `until` to `cause`.
  void fill(Ticks until, Cause cause);

  std::size_t ledger_count() const { return ledgers_.size(); }
  /// Each unit's busy cycles, except DRAM's.
  EnumArray<Unit, double> busy() const;
  /// The blocked streams of its first slot in use.
  std::vector<BlockedStream> stuck() const;

 protected:
  /// Temporal decoupling: a core may run `quantum` ahead of the others, since they cannot affect it sooner.
  CoreModule(const sc_core::sc_module_name& name, const CoreContext& context, std::size_t number,
             std::size_t ledgers, Ticks quantum);

  Resource& add_unit(const std::string& name) { return context_.tracer.add(group_, name); }

  /// Hooks, called when the slots are new and when actors have reached work.
  virtual void adopt_slots() {}
  virtual void notice_work() {}
  /// Issues in the order of time up to the horizon, or until an actor is done with its work. Returns when
  /// there is more to issue; `never` if there is none.
  virtual Ticks issue(Ticks horizon) = 0;
  /// A transfer's bytes pass through the scratchpad. Returns when they have.
  virtual Ticks touch_scratchpad(double bytes) = 0;
  virtual void add_busy(EnumArray<Unit, double>& busy) const = 0;

  const CoreContext& context_;
  const hardware::Core& core_;
  std::deque<BlockSlot> slots_;
  std::vector<Ledger> ledgers_;

 private:
  SC_HAS_PROCESS(CoreModule);
  void run();
  void advance_slots();
  void start(const Item& item, Ticks ready, std::function<void(Ticks)> finish) override;

  std::string group_;
  Ticks quantum_;
  DmaQueue loads_;
  DmaQueue stores_;
  sc_core::sc_event wake_;
  RunningLaunch* launch_ = nullptr;
  Retire retire_;
};

std::unique_ptr<CoreModule> make_systolic_core(const CoreContext& context, std::size_t number);
std::unique_ptr<CoreModule> make_simt_core(const CoreContext& context, std::size_t number);

}  // namespace tcosim::engine
