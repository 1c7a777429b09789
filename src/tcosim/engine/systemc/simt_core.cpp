#include <fmt/format.h>

#include "tcosim/engine/systemc/core_module.hpp"

namespace tcosim::engine {
namespace {

constexpr double longest_quantum = 64;
constexpr std::size_t pipe_kinds = 6;
constexpr std::array<Cause, pipe_kinds> pipe_causes{Cause::Vector, Cause::Special,    Cause::Matrix,
                                                    Cause::Vector, Cause::Scratchpad, Cause::Spill};

/// A SIMT core: warp schedulers that each issue in order, as a scoreboard and the pipes allow. Of the ready
/// warps, the oldest block's go first, and of those the one that has waited longest.
class SimtCore : public CoreModule {
 public:
  SimtCore(const sc_core::sc_module_name& name, const CoreContext& context, std::size_t number)
      : CoreModule(
            name, context, number, context.chip.compute.core.simt().schedulers,
            std::min(ticks_of(longest_quantum), context.ideal_memory ? 0 : context.memory.least_latency())),
        scratchpad_(add_unit("scratchpad")),
        spills_(add_unit("spills")) {
    for (std::int64_t i = 0; i < core_.matrix.count; ++i)
      matrix_units_.push_back(&add_unit(fmt::format("matrix {}", i)));
    for (std::int64_t i = 0; i < core_.simt().schedulers; ++i)
      schedulers_.push_back({&add_unit(fmt::format("vector {}", i)), &add_unit(fmt::format("special {}", i)),
                             &add_unit(fmt::format("scalar {}", i))});
  }

 private:
  struct Warp {
    /// Its next instruction, if it is at work, and when the scoreboard allows that.
    const WarpOp* next = nullptr;
    Ticks ready = 0;
    Ticks entered = 0;
    /// The pipe that must be free for it, if any.
    const Resource* awaited = nullptr;
    Cause cause = Cause::Dependence;
    std::uint8_t issued = 0;
    Ticks place;
    BlockSlot* slot;
    Actor* actor;
    std::array<Resource*, pipe_kinds> pipes;
    /// When the current item's results are ready, and those of the latest asynchronous instruction.
    Ticks done = 0;
    Ticks chained = 0;
    /// Twice the time of each result, plus 1 if it comes from the scratchpad.
    std::array<Ticks, scoreboard_size> scoreboard{};
  };
  struct Scheduler {
    Resource* vector;
    Resource* special;
    Resource* scalar;
    std::vector<Warp> warps;
    Ticks free = 0;
    Warp* chosen = nullptr;
    Ticks next = never;
  };

  void adopt_slots() override {
    for (Scheduler& scheduler : schedulers_) scheduler.warps.clear();
    std::size_t first = 0;
    for (BlockSlot& slot : slots_) {
      std::size_t warps = 0;
      for (Actor& actor : slot.actors()) {
        const std::size_t number = first + actor.warp;
        Scheduler& own = schedulers_[number % schedulers_.size()];
        Resource* matrix = matrix_units_.empty() ? nullptr : matrix_units_[number % matrix_units_.size()];
        own.warps.push_back({.place = static_cast<Ticks>(first),
                             .slot = &slot,
                             .actor = &actor,
                             .pipes = {own.vector, own.special, matrix, own.scalar, &scratchpad_, &spills_}});
        warps = std::max<std::size_t>(warps, actor.warp + 1);
      }
      first += warps;
    }
  }

  void notice_work() override {
    for (Scheduler& scheduler : schedulers_) {
      bool has_changed = false;
      for (Warp& warp : scheduler.warps) {
        if (warp.next != nullptr || warp.actor->state != Actor::State::Working) continue;
        begin_work(warp);
        has_changed = true;
      }
      if (has_changed) choose(scheduler);
    }
  }

  static void begin_work(Warp& warp) {
    Actor& actor = *warp.actor;
    if (const Ticks operands = actor.operands(&Actor::Result::last); operands > actor.clock) {
      actor.clock = operands;
      actor.cause = Cause::Dependence;
      actor.sync = 0;
    }
    warp.next = actor.item->code.data();
    // Of blocks that start together, the first to be placed counts as older.
    warp.entered = actor.entered + warp.place;
    warp.done = 0;
    look_up(warp);
  }

  static void look_up(Warp& warp) {
    const WarpOp& op = *warp.next;
    Ticks latest = 0;
    for (const std::uint8_t back : op.reads)
      if (back != 0)
        latest = std::max(latest, warp.scoreboard[static_cast<std::uint8_t>(warp.issued - back)]);
    warp.ready = std::max(warp.actor->clock, latest / 2);
    warp.cause = warp.ready == warp.actor->clock ? warp.actor->cause
                 : latest % 2 == 1               ? Cause::Scratchpad
                                                 : Cause::Dependence;
    warp.awaited = op.is_queued ? nullptr : warp.pipes[static_cast<std::size_t>(op.pipe)];
  }

  static Ticks start_of(const Scheduler& scheduler, const Warp& warp) {
    return std::max({warp.ready, scheduler.free, warp.awaited == nullptr ? 0 : warp.awaited->free()});
  }

  static void choose(Scheduler& scheduler) {
    scheduler.next = never;
    for (Warp& warp : scheduler.warps) {
      if (warp.next == nullptr) continue;
      const Ticks start = start_of(scheduler, warp);
      if (start > scheduler.next ||
          (start == scheduler.next && std::pair{warp.entered, warp.ready} >=
                                          std::pair{scheduler.chosen->entered, scheduler.chosen->ready}))
        continue;
      scheduler.next = start;
      scheduler.chosen = &warp;
    }
  }

  Ticks issue(Ticks horizon) override {
    while (true) {
      const auto scheduler = std::ranges::min_element(schedulers_, {}, &Scheduler::next);
      const Ticks time = scheduler->next;
      if (time > horizon) return time;
      Warp& warp = *scheduler->chosen;
      // Another scheduler may have taken a matrix unit that they share.
      if (start_of(*scheduler, warp) == time)
        issue(*scheduler, warp, time, ledgers_[scheduler - schedulers_.begin()]);
      choose(*scheduler);
      if (warp.next == nullptr) return time;
    }
  }

  void issue(Scheduler& scheduler, Warp& warp, Ticks time, Ledger& ledger) {
    const WarpOp& op = *warp.next;
    Actor& actor = *warp.actor;
    const auto pipe = static_cast<std::size_t>(op.pipe);
    const Ticks end = warp.pipes[pipe]->take(time, op.busy, op.instruction);
    scheduler.free = time + op.slot;
    actor.clock = op.pipe == WarpPipe::Spill ? end : scheduler.free;
    if (op.pipe != WarpPipe::Scalar) {
      const bool reads_scratchpad = op.pipe == WarpPipe::Scratchpad;
      Ticks result = reads_scratchpad ? end + op.latency : std::max(end, time + op.latency);
      Ticks held = reads_scratchpad ? scheduler.free : end;
      if (op.chain > 0) {
        held = std::max(end, scratchpad_.take(time, op.feed, op.instruction));
        result = warp.chained = std::max(held + op.latency, warp.chained + op.chain);
      }
      // Arithmetic on indices takes no place in the scoreboard.
      if (actor.item->instruction->opcode != kernel::Opcode::End)
        warp.scoreboard[warp.issued++] = 2 * result + (reads_scratchpad ? 1 : 0);
      warp.done = std::max(warp.done, result);
      ledger.wait(time, actor.sync, warp.cause, op.instruction);
      ledger.work(reads_scratchpad ? held : end, reads_scratchpad ? 0 : op.busy, pipe_causes[pipe],
                  op.instruction);
      ledger.fill(held, Cause::Scratchpad);
      actor.cause = Cause::Dependence;
      actor.sync = 0;
    }
    if (++warp.next != std::to_address(actor.item->code.end())) return look_up(warp);
    warp.next = nullptr;
    for (const int value : actor.item->writes)
      actor.results[value] = {warp.done, warp.done,
                              actor.item->instruction->opcode == kernel::Opcode::Matrix};
    actor.last = std::max(actor.last, warp.done);
    warp.slot->release(actor);
  }

  /// Matmuls have reserved the port ahead of time, and a fill slips in between them.
  Ticks touch_scratchpad(double bytes) override {
    scratchpad_.take(now(), ticks_of(bytes / core_.scratchpad.bytes_per_cycle));
    return now();
  }

  void add_busy(EnumArray<Unit, double>& busy) const override {
    const auto note = [&](Unit unit, const Resource& each) {
      busy[unit] = std::max(busy[unit], cycles_of(each.used()));
    };
    for (const Resource* unit : matrix_units_) note(Unit::Matrix, *unit);
    for (const Scheduler& scheduler : schedulers_) {
      note(Unit::Vector, *scheduler.vector);
      note(Unit::Special, *scheduler.special);
    }
    // As in the fast engine, a matmul's scratchpad reads count as part of it, and spills as stores.
    note(busy[Unit::Matrix] > 0 ? Unit::Matrix : Unit::Vector, scratchpad_);
    busy[Unit::Store] += cycles_of(spills_.used());
  }

  Resource& scratchpad_;
  Resource& spills_;
  std::vector<Resource*> matrix_units_;
  std::vector<Scheduler> schedulers_;
};

}  // namespace

std::unique_ptr<CoreModule> make_simt_core(const CoreContext& context, std::size_t number) {
  return std::make_unique<SimtCore>(fmt::format("core_{}", number).c_str(), context, number);
}

}  // namespace tcosim::engine
