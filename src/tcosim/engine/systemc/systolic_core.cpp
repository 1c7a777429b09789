#include <fmt/format.h>

#include "tcosim/engine/systemc/core_module.hpp"

namespace tcosim::engine {
namespace {

/// One port of each bank of a scratchpad. Neighbouring words lie in neighbouring banks.
class Banks {
 public:
  Banks(const hardware::Scratchpad& scratchpad, Resource& meter)
      : word_(scratchpad.bytes_per_cycle / static_cast<double>(scratchpad.banks)),
        free_(scratchpad.banks),
        meter_(meter) {}

  /// Returns when the last word has passed.
  Ticks stream(Ticks start, double bytes, int instruction) {
    const auto words = static_cast<std::size_t>(std::ceil(bytes / word_));
    const std::size_t banks = free_.size();
    Ticks end = start;
    for (std::size_t i = 0; i < std::min(words, banks); ++i) {
      Ticks& bank = free_[(next_ + i) % banks];
      bank = std::max(bank, start) + ticks_of(1) * static_cast<Ticks>((words - i + banks - 1) / banks);
      end = std::max(end, bank);
    }
    next_ = (next_ + words) % banks;
    meter_.take(start, ticks_of(static_cast<double>(words) / static_cast<double>(banks)), instruction);
    return end;
  }

 private:
  double word_;
  std::vector<Ticks> free_;
  std::size_t next_ = 0;
  Resource& meter_;
};

/// Systolic arrays that run a matmul pass by pass, beside a vector unit. Queues join the units, so an
/// instruction may start on its operands' first rows, but cannot end before their last.
class SystolicCore : public CoreModule {
 public:
  SystolicCore(const sc_core::sc_module_name& name, const CoreContext& context, std::size_t number)
      : CoreModule(name, context, number, 1, 0),
        vector_(add_unit("vector")),
        special_(add_unit("special")),
        for_arrays_(core_.scratchpad, add_unit("scratchpad, for the arrays")),
        for_transfers_(core_.scratchpad, add_unit("scratchpad, for transfers")) {
    for (std::int64_t i = 0; i < core_.matrix.count; ++i)
      arrays_.push_back(
          {&add_unit(fmt::format("array {}", i)), &add_unit(fmt::format("array {}, weights", i))});
  }

 private:
  /// With shadow weights, an array's FIFO holds one block, and takes the next when that one enters the cells.
  struct Array {
    Resource* cells;
    Resource* weights;
    Ticks fifo_free = 0;
  };
  struct Timing {
    Ticks start = never;
    Ticks first = never;
    Ticks end = 0;
    Ticks latency = 0;
  };

  Ticks issue(Ticks horizon) override {
    std::pair<BlockSlot*, Actor*> chosen{};
    Ticks earliest = never;
    for (BlockSlot& slot : slots_) {
      for (Actor& actor : slot.actors()) {
        if (actor.state != Actor::State::Working) continue;
        if (const Ticks ready = std::max(actor.clock, actor.operands(&Actor::Result::first));
            ready < earliest)
          std::tie(earliest, chosen) = std::pair{ready, std::pair{&slot, &actor}};
      }
    }
    if (earliest > horizon) return earliest;
    work(*chosen.second, earliest);
    chosen.first->release(*chosen.second);
    return earliest;
  }

  void work(Actor& actor, Ticks ready) {
    const Item& item = *actor.item;
    const bool on_arrays = item.instruction->opcode == kernel::Opcode::Matrix && !item.instruction->on_lanes;
    const Timing timing = on_arrays ? multiply(item, ready) : compute(item, ready);
    const Ticks done = std::max(timing.end, actor.operands(&Actor::Result::last)) + timing.latency;
    Ledger& ledger = ledgers_.front();
    ledger.wait(std::min(actor.clock, timing.start), actor.sync, actor.cause, item.number);
    ledger.wait(timing.start, 0, Cause::Dependence, item.number);
    ledger.fill(timing.end, on_arrays                            ? Cause::Matrix
                            : item.work.special > item.work.busy ? Cause::Special
                                                                 : Cause::Vector);
    for (int i = 0; i < item.length; ++i)
      context_.accounts.instructions[item.number + i].busy += item.parts[i] * ticks_per_cycle;
    for (const int value : item.writes)
      actor.results[value] = {timing.first + timing.latency, done, on_arrays};
    actor.clock = timing.start;
    actor.last = std::max(actor.last, done);
    actor.cause = Cause::Dependence;
    actor.sync = 0;
  }

  Timing compute(const Item& item, Ticks ready) {
    Timing timing{.start = ready, .latency = ticks_of(item.work.latency)};
    for (const auto& [unit, cycles] : {std::pair{&vector_, item.work.busy}, {&special_, item.work.special}}) {
      if (cycles == 0) continue;
      const Ticks end = unit->take(ready, ticks_of(cycles), item.number);
      timing.first = timing.start = std::max(timing.start, end - ticks_of(cycles));
      timing.end = std::max(timing.end, end);
    }
    return timing;
  }

  Timing multiply(const Item& item, Ticks ready) {
    const hardware::MatrixUnits& units = core_.matrix;
    const MatmulBreakdown& division = item.work.division;
    const double speed = units.efficiency * context_.program.code.products;
    const double least = core_.systolic().dataflow == hardware::Dataflow::OutputStationary ? units.rows : 0;
    const Ticks held = ticks_of(
        std::max(least, division.flow + (core_.systolic().overlapped_drain ? 0 : division.drain)) / speed);
    const Ticks load = ticks_of(division.load / speed);
    Timing timing{.latency = ticks_of(core_.systolic().overlapped_drain ? division.drain : 0)};
    for (std::int64_t left = std::llround(division.passes); left > 0; --left) {
      Array& array =
          *std::ranges::min_element(arrays_, {}, [](const Array& each) { return each.cells->free(); });
      const Ticks loaded = array.weights->take(
          std::max(ready, core_.systolic().shadow_weights ? array.fifo_free : array.cells->free()), load,
          item.number);
      const Ticks start = array.fifo_free = std::max(loaded, array.cells->free());
      const Ticks fed = for_arrays_.stream(start, item.work.scratchpad_bytes / division.passes, item.number);
      timing.start = std::min(timing.start, loaded - load);
      timing.first = std::min(timing.first, start);
      timing.end = std::max(timing.end, array.cells->take(start, std::max(held, fed - start), item.number));
    }
    return timing;
  }

  Ticks touch_scratchpad(double bytes) override { return for_transfers_.stream(now(), bytes, -1); }

  void add_busy(EnumArray<Unit, double>& busy) const override {
    for (const Array& array : arrays_) {
      const Ticks cells = array.cells->used();
      const Ticks weights = array.weights->used();
      busy[Unit::Matrix] =
          std::max(busy[Unit::Matrix],
                   cycles_of(core_.systolic().shadow_weights ? std::max(cells, weights) : cells + weights));
    }
    busy[Unit::Vector] = cycles_of(vector_.used());
    busy[Unit::Special] = cycles_of(special_.used());
  }

  Resource& vector_;
  Resource& special_;
  Banks for_arrays_;
  Banks for_transfers_;
  std::vector<Array> arrays_;
};

}  // namespace

std::unique_ptr<CoreModule> make_systolic_core(const CoreContext& context, std::size_t number) {
  return std::make_unique<SystolicCore>(fmt::format("core_{}", number).c_str(), context, number);
}

}  // namespace tcosim::engine
