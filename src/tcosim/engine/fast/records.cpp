#include "tcosim/engine/fast/records.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "tcosim/support/base/hash.hpp"

namespace tcosim::engine {
namespace {

/// Rounds up, so that the lower bound holds, but ignores floating-point noise above a whole number.
Ticks to_ticks(double cycles) {
  const double exact = cycles * ticks_per_cycle * (1 - 1e-14);
  const auto whole = static_cast<Ticks>(exact);
  return whole + (static_cast<double>(whole) < exact ? 1 : 0);
}

std::int64_t rounded(const Trips& trips, Rounding rounding) {
  if (trips.is_regular()) return trips.most;
  if (rounding == Rounding::LongestBlock) return trips.longest_block;
  return static_cast<std::int64_t>(rounding == Rounding::Up ? std::ceil(trips.mean) : trips.mean);
}

class RecordWriter {
 public:
  RecordWriter(const ConcreteLaunch& bound, const hardware::Core& core, const MemoryTiming* memory,
               const Wave& wave, Rounding rounding, CoreProgram& out)
      : bound_(bound),
        core_(core),
        memory_(memory),
        wave_(wave),
        rounding_(rounding),
        out_(out),
        blocks_per_slot_(static_cast<double>(wave.resident) / out.slots) {}

  void write_streams() {
    while (next_ < bound_.steps.size()) {
      out_.starts[out_.streams++] = static_cast<int>(out_.records.size());
      loops_ = 0;
      write_loop(wave_.rounds, {1, 1});
      out_.has_phases |= loops_ > 1;
      out_.records.push_back({Record::Kind::Stop});
    }
  }

 private:
  /// Times that a block runs a step.
  struct Executions {
    double rounded;
    double mean;
  };

  /// Writes the steps up to the next `End` or `Stop`, as a loop.
  void write_loop(std::int64_t trips, Executions executions) {
    std::vector<Record>& records = out_.records;
    const auto start = std::ssize(records);
    records.push_back({.kind = Record::Kind::Loop, .trips = trips});
    for (const Step* step = nullptr; (step = &bound_.steps[next_++])->kind < Step::Kind::End;) {
      if (step->kind != Step::Kind::Wait) write_prologue();
      if (step->kind == Step::Kind::Loop) {
        const std::int64_t inner = rounded(step->trips, rounding_);
        loops_ += inner > 0 ? 1 : 0;
        write_loop(inner,
                   {executions.rounded * static_cast<double>(inner), executions.mean * step->trips.mean});
      } else if (step->kind == Step::Kind::Wait || step->kind == Step::Kind::Signal) {
        write_token(*step, executions);
      } else if (step->after_reads > 0 && frees_buffer(bound_.steps[next_])) {
        write_in_two(*step, bound_.steps[next_++], executions);
      } else {
        write_work(*step, executions);
      }
    }
    if (trips == 0) return records.resize(start);
    // The executor switches streams only at `Work` records, so every loop needs one.
    if (std::none_of(records.begin() + start, records.end(),
                     [](const Record& record) { return record.kind == Record::Kind::Work; }))
      records.push_back({Record::Kind::Work});
    records.push_back(
        {.kind = Record::Kind::End, .target = static_cast<int>(std::ssize(records) - start - 1)});
  }

  bool frees_buffer(const Step& step) const {
    return step.kind == Step::Kind::Signal && bound_.tokens[step.id].distance > 0;
  }

  /// A matmul frees its operands' buffer once its last fragments are in registers, and runs on while that
  /// refills.
  void write_in_two(const Step& product, const Step& signal, Executions executions) {
    const auto part = [&](double share) {
      Step step = product;
      step.busy *= share;
      step.chain *= share;
      step.overlap.scale(share);
      return step;
    };
    Step reading = part(1 - product.after_reads);
    reading.latency = 0;
    write_work(reading, executions);
    write_token(signal, executions);
    write_work(part(product.after_reads), executions);
  }

  /// A block's first stream works out its addresses before it does anything else.
  void write_prologue() {
    if (prologue_ == 0) return;
    out_.serial_cycles += prologue_;
    out_.end_cycles += prologue_;
    out_.records.push_back({.kind = Record::Kind::Work, .stall = to_ticks(std::exchange(prologue_, 0))});
  }

  void write_token(const Step& step, Executions executions) {
    if (bound_.tokens[step.id].wait == nullptr) return;
    const bool waits = step.kind == Step::Kind::Wait;
    const auto token = static_cast<int>(std::ranges::find(out_.tokens, step.id) - out_.tokens.begin());
    out_.records.push_back({.kind = waits ? Record::Kind::Wait : Record::Kind::Signal, .target = token});
    if (waits) out_.serial_cycles += static_cast<double>(out_.sync) / ticks_per_cycle * executions.rounded;
  }

  /// Whether a warp has its scheduler to itself, so that no other issues matmuls while it reads fragments.
  bool is_alone() const {
    return core_.is_simt() && !core_.has_async_tensor_cores() &&
           bound_.warps * wave_.resident <= core_.simt().schedulers;
  }

  void write_work(const Step& step, Executions executions) {
    Record record{.kind = Record::Kind::Work, .reads = step.reads};
    std::array<double, 2> busy{step.busy, step.special};
    double latency = step.latency;
    if (step.kind == Step::Kind::Transfer) {
      const Transfer& transfer = bound_.transfers[step.id];
      record.pipe = Pipe::Transfer;
      record.units = {transfer.is_store ? Unit::Store : Unit::Load, Unit::Dram};
      if (memory_ != nullptr) {
        busy = {memory_->port_cycles(transfer, wave_.active_cores, transfer.beyond_die_share),
                memory_->dram_cycles(transfer) * transfer.dram_share * wave_.active_cores};
        latency = memory_->latency(transfer);
      }
    } else if (step.kind == Step::Kind::Spill) {
      record.units = {Unit::Store, Unit::Load};
      record.blocks = true;
      busy = memory_ != nullptr ? memory_->spill_cycles(bound_) : std::array<double, 2>{};
    } else {
      const bool on_matrix = step.kind == Step::Kind::Matrix;
      record.pipe = on_matrix ? Pipe::Matrix : Pipe::Vector;
      record.units = {on_matrix ? Unit::Matrix : Unit::Vector, Unit::Special};
      // Each unit of a SIMT core needs a warp of its own, from any resident block.
      const double stretch = core_.is_simt()
                                 ? std::max(1.0, (on_matrix ? core_.matrix.count : core_.simt().schedulers) /
                                                     static_cast<double>(bound_.warps * wave_.resident))
                                 : 1;
      if (stretch > 1)
        busy = {on_matrix ? step.overlap.cycles(stretch) : busy[0] * stretch, busy[1] * stretch};
      if (on_matrix && is_alone()) busy[0] += bound_.code->exposed_alone * step.overlap.shorter(stretch);
      // Queues join a systolic core's units, row by row. A warp issues its instructions one by one.
      record.chains = !core_.is_simt();
      record.blocks = core_.is_simt() && !(on_matrix && core_.has_async_tensor_cores());
      const double held = busy[0] * blocks_per_slot_;
      if (step.chain > held) {
        latency += step.chain - held;
        record.stall = to_ticks(step.chain - (record.blocks ? held : 0));
      }
    }
    record.latency = to_ticks(latency);
    if (step.is_by_rows && bound_.warps > core_.simt().schedulers) {
      // The warps that are ahead start the next matmul while the others still hold the vector units.
      const Ticks early = to_ticks(bound_.code->stagger * std::max(busy[0], busy[1]) * blocks_per_slot_);
      record.latency -= early;
      record.stall -= early;
    }
    const double once = std::max(busy[0], busy[1]) * blocks_per_slot_ + latency;
    out_.serial_cycles += once * executions.rounded;
    out_.end_cycles += once;
    for (std::size_t i = 0; i < busy.size(); ++i) {
      record.busy[i] = to_ticks(busy[i] * blocks_per_slot_);
      out_.busy_cycles[record.units[i]] += busy[i] * static_cast<double>(wave_.resident) * executions.rounded;
    }
    out_.mean_busy_cycles += (busy[0] + busy[1]) * static_cast<double>(wave_.resident) * executions.mean;
    append(record);
  }

  /// Merges consecutive transfers into one record.
  void append(const Record& record) {
    Record& last = out_.records.back();
    if (last.kind != Record::Kind::Work || record.pipe != Pipe::Transfer || last.units != record.units ||
        record.reads != 0)
      return out_.records.push_back(record);
    last.busy = {last.busy[0] + record.busy[0], last.busy[1] + record.busy[1]};
    last.latency = std::max(last.latency, record.latency);
  }

  const ConcreteLaunch& bound_;
  const hardware::Core& core_;
  const MemoryTiming* memory_;
  const Wave& wave_;
  Rounding rounding_;
  CoreProgram& out_;
  double blocks_per_slot_;
  double prologue_ = bound_.code->block_cycles;
  std::size_t next_ = 0;
  int loops_ = 0;
};

}  // namespace

std::uint64_t CoreProgram::hash() const {
  const auto bits = [](auto... fields) {
    std::uint64_t word = 0;
    ((word = word << 8 | static_cast<std::uint8_t>(fields)), ...);
    return word;
  };
  // Two chains of mixes overlap.
  std::uint64_t shape = bits(streams, slots, rounds_overlap, rounds_settle_slowly, has_phases);
  std::uint64_t times = sync;
  for (const Record& each : records) {
    mix(shape,
        bits(each.kind, each.pipe, each.reads, each.blocks, each.chains, each.units[0], each.units[1]));
    if (each.kind == Record::Kind::Work) {
      mix(shape, each.stall);
      mix(shape, each.latency);
      mix(times, each.busy[0]);
      mix(times, each.busy[1]);
    } else {
      mix(times, each.kind == Record::Kind::Loop ? each.trips : each.target);
    }
  }
  for (const int credit : credits) mix(shape, credit);
  mix(times, std::bit_cast<std::uint64_t>(std::ranges::max(busy_cycles.values)));
  mix(times, std::bit_cast<std::uint64_t>(end_cycles));
  mix(times, 0);
  mix(shape, times);
  return shape;
}

MemoryTiming::MemoryTiming(const hardware::Architecture& chip, Hertz clock, const kernel::CodeQuality& code)
    : chip_(chip),
      code_(code),
      load_bytes_per_cycle_(chip.compute.core.dma.load_bytes_per_cycle *
                            chip.compute.core.dma.load_efficiency * code.loads),
      dram_bytes_per_cycle_(
          (chip.memory.dram().bandwidth * chip.memory.dram().efficiency * code.dram / chip.home_clock(clock))
              .value),
      dram_latency_(chip.memory.dram().latency * chip.home_clock(clock)) {}

double MemoryTiming::port_cycles(const Transfer& transfer, double active_cores,
                                 double beyond_die_share) const {
  const hardware::Dma& dma = chip_.compute.core.dma;
  const hardware::OnChipMemory& shared = chip_.memory.on_chip();
  double cycles = transfer.bytes / transfer.partners / port_bytes_per_cycle(transfer.is_store);
  if (shared.size.value > 0) {
    double through = transfer.bytes *
                     (shared.kind == hardware::OnChipKind::Cache ? 1 : 1 - transfer.dram_share) /
                     std::max(transfer.sharers, transfer.partners);
    if (chip_.memory.has_die_cache()) {
      cycles = std::max(cycles, through * active_cores /
                                    (chip_.memory.die_cache().bytes_per_cycle_per_core * shared.efficiency *
                                     static_cast<double>(chip_.compute.cores)));
      through = std::min(through, transfer.bytes * beyond_die_share);
    }
    cycles = std::max(cycles, through * active_cores /
                                  (shared.bytes_per_cycle_per_core * shared.efficiency *
                                   static_cast<double>(chip_.compute.cores)));
  }
  if (transfer.mesh_hops > 0)
    cycles = std::max(cycles, transfer.bytes * transfer.mesh_hops * active_cores /
                                  (hardware::CoreMesh::links * chip_.compute.mesh.bytes_per_cycle *
                                   static_cast<double>(chip_.compute.cores)));
  return dma.setup_cycles + std::max(cycles, transfer.issue_cycles);
}

std::array<double, 2> MemoryTiming::spill_cycles(const ConcreteLaunch& bound) const {
  const hardware::Dma& dma = chip_.compute.core.dma;
  return {bound.spill_stores / (dma.store_bytes_per_cycle * dma.store_efficiency),
          bound.spill_reloads / load_bytes_per_cycle_};
}

double MemoryTiming::latency(const Transfer& transfer) const {
  const hardware::OnChipMemory& shared = chip_.memory.on_chip();
  if (chip_.compute.has_mesh())
    return transfer.miss_share * dram_latency_ +
           (transfer.mesh_hops > 0 ? 2 * chip_.compute.mean_hops() * chip_.compute.mesh.hop_cycles : 0);
  if (shared.size.value == 0) return dram_latency_;
  // A cache acknowledges a store at once, and writes it back later.
  const double misses =
      transfer.is_store && shared.kind == hardware::OnChipKind::Cache ? 0 : transfer.miss_share;
  const double near_hits = !chip_.memory.has_die_cache() ? 0
                           : transfer.is_store           ? 1
                                                         : 1 - transfer.die_miss_share;
  return shared.latency_cycles + misses * (dram_latency_ - shared.latency_cycles) -
         near_hits * std::max(0.0, shared.latency_cycles - chip_.memory.die_cache().latency_cycles);
}

EnumArray<Unit, double> least_busy(const ConcreteLaunch& bound, const hardware::Architecture& chip,
                                   const MemoryTiming& memory) {
  // A cache's bandwidth is shared, but how much common memory carries depends on the misses.
  const double mean_active =
      chip.memory.on_chip().kind == hardware::OnChipKind::Cache
          ? static_cast<double>(bound.blocks) / ceil_div(bound.blocks, chip.compute.cores)
          : 0;
  EnumArray<Unit, double> busy = bound.compute_busy;
  for (const Transfer& transfer : bound.transfers)
    busy[transfer.is_store ? Unit::Store : Unit::Load] +=
        memory.port_cycles(transfer, mean_active, transfer.novelty) * transfer.executions;
  return busy;
}

void write_records(const ConcreteLaunch& bound, const hardware::Core& core, const MemoryTiming* memory,
                   const Wave& wave, Rounding rounding, CoreProgram& out) {
  out.records.clear();
  out.streams = 0;
  // Blocks too small for all the schedulers run side by side, and cannot hide each other's waits.
  const std::int64_t apart =
      core.is_simt() ? std::min(wave.resident, ceil_div(wave.resident * bound.warps, core.simt().schedulers))
                     : wave.resident;
  out.slots = static_cast<int>(
      std::min<std::int64_t>(apart * std::min<std::int64_t>(bound.parts, slot_limit), slot_limit));
  out.credits.clear();
  out.tokens.clear();
  for (int token = 0; token < std::ssize(bound.tokens); ++token) {
    if (bound.tokens[token].wait == nullptr) continue;
    out.credits.push_back(static_cast<int>(bound.tokens[token].distance));
    out.tokens.push_back(token);
  }
  out.sync = to_ticks(core.sync_cycles + bound.code->sync_cycles);
  out.rounds_overlap = !core.is_simt() || bound.launch->overlaps_blocks;
  out.rounds_settle_slowly = core.is_simt() && (out.slots > 1 || out.rounds_overlap);
  out.busy_cycles = {};
  out.serial_cycles = out.end_cycles = out.mean_busy_cycles = 0;
  out.has_phases = false;
  RecordWriter(bound, core, memory, wave, rounding, out).write_streams();
}

}  // namespace tcosim::engine
