#include "tcosim/hardware/silicon/blocks.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::hardware {
namespace {

constexpr int most_fits = 64;

/// Rounds up, ignoring floating-point error in a quotient that should be whole.
double rounded_up(double count) { return std::ceil(count - 1e-9); }

Area matrix_area(const Core& core, const Technology::Areas& each) {
  const MatrixUnits& units = core.matrix;
  Area largest;
  Area all;
  for (const ElementType type : values_of<ElementType>()) {
    largest = std::max(largest, each.mac[type] * units.rate[type]);
    all += each.mac[type] * units.rate[type];
  }
  const bool is_array = !core.is_simt();
  const auto options =
      std::ranges::count(std::array{is_array && core.systolic().shadow_weights,
                                    is_array && core.systolic().overlapped_drain, units.swap_operands},
                         true);
  const Area cell = (largest + (all - largest) * each.further_type) * (1 + each.array_option * options);
  const double edges = is_array ? units.rows + units.cols * core.systolic().weight_rows_per_cycle : 0;
  const double converters = is_array && core.systolic().narrows_results ? units.cols : 0;
  const double roundings = units.fp16_sums ? units.cols : 0;
  return cell * units.cells() +
         (each.array_edge * edges + each.lane[IssueClass::Convert] * (converters + roundings)) * units.count;
}

EnumArray<Block, Area> block_areas(const Chip& chip, const Materials& materials, double devices) {
  const Core& core = chip.compute.core;
  const Technology::Areas& each = materials.technology.area;
  const double logic = materials.process.logic_area;
  const double sram = materials.process.sram_area;
  const auto cores = static_cast<double>(chip.compute.cores + chip.physical.spare_cores);

  EnumArray<Block, Area> areas;
  areas[Block::Matrix] = matrix_area(core, each) * logic * cores;
  for (const IssueClass kind : values_of<IssueClass>())
    if (core.issue[kind] > 0)
      areas[Block::Vector] += each.lane[kind] * (core.lanes() / core.cost_of(kind)) * logic * cores;
  const double adders = core.int_mul_adds ? core.lanes() / core.cost_of(IssueClass::IntMul) : 0;
  areas[Block::Vector] += each.lane[IssueClass::IntAdd] * adders * logic * cores;
  if (core.is_simt() && core.has_scalar_unit())
    areas[Block::Vector] += (each.lane[IssueClass::IntAdd] + each.lane[IssueClass::IntMul]) *
                            core.simt().schedulers * logic * cores;
  if (core.is_simt()) areas[Block::Vector] += each.registers * core.simt().registers * sram * cores;
  areas[Block::Scratchpad] =
      (each.sram * core.scratchpad.size + each.sram_port * core.scratchpad.bytes_per_cycle) * sram * cores;
  if (core.has_tensor_memory()) {
    // Each cycle it gives and takes an fp32 sum for each column of each unit.
    const double port =
        2 * bytes_of(ElementType::Fp32) * static_cast<double>(core.matrix.count * core.matrix.cols);
    areas[Block::Scratchpad] +=
        (each.sram * core.simt().tensor_memory + each.sram_port * port) * sram * cores;
  }
  // Each bank has a port on a crossbar, as a lane has for shuffles.
  areas[Block::Scratchpad] += each.lane[IssueClass::Shuffle] * core.scratchpad.banks * logic * cores;
  const Area control = core.is_simt() ? each.scheduler * core.simt().schedulers +
                                            each.warp_slot * (core.simt().max_warps + core.simt().max_blocks)
                                      : each.systolic_control;
  areas[Block::Control] = control * logic * cores;
  const std::int64_t partners = core.is_simt() ? core.simt().instruction.cores - 1 : 0;
  areas[Block::Network] =
      each.wire * (core.dma.load_bytes_per_cycle + core.dma.store_bytes_per_cycle) *
      (1 + each.multicast * static_cast<double>(chip.memory.on_chip().multicast - 1 + partners)) *
      materials.process.wire_area * cores;
  if (const OnChipMemory& shared = chip.memory.on_chip(); shared.size.value > 0) {
    areas[Block::OnChip] =
        (each.sram * shared.size + each.sram_port * shared.bytes_per_cycle_per_core * cores) * sram;
    if (shared.kind == OnChipKind::Cache) areas[Block::OnChip] += each.cache_overhead * shared.size * logic;
  }
  if (const DieCache& near = chip.memory.die_cache(); near.size.value > 0)
    areas[Block::OnChip] += (each.sram * sram + each.cache_overhead * logic) * near.size * near.count +
                            each.sram_port * near.bytes_per_cycle_per_core * cores * sram;
  areas[Block::MemoryInterface] = materials.memory.interface * devices;
  areas[Block::Links] =
      each.link * link_terabytes(chip.network.scale_up()) + each.die_link * (chip.physical.dies - 1);
  areas[Block::Rest] = each.rest;
  return areas;
}

MemoryBill memory_bill(const Dram& dram, std::optional<std::int64_t> stacks, const MemoryDevice& device) {
  const double fewest = rounded_up(dram.size / device.largest);
  MemoryBill bill{std::max(
      {fewest, rounded_up(dram.bandwidth / device.bandwidth), static_cast<double>(stacks.value_or(1))})};
  // Each device has either the smallest or the largest capacity that is made.
  const Bytes step = device.largest - device.smallest;
  const auto capacity = [&](double devices) {
    const Bytes rest = dram.size - device.smallest * devices;
    return device.smallest * devices + step * (step.value > 0 ? std::max(0.0, rounded_up(rest / step)) : 0);
  };
  // More devices may fit the size with less waste. Charge the worst case, so more bandwidth never costs less.
  bill.capacity = capacity(bill.devices);
  for (int more = 0; more < most_fits && fewest + more < bill.devices; ++more)
    bill.capacity = std::max(bill.capacity, capacity(fewest + more));
  return bill;
}

}  // namespace

Length edge_of(Area all, std::int64_t dies, const Technology::Limits& limits) {
  return Length{2 * (dies + 1.0) * std::sqrt(all.value / dies) * limits.usable_edge};
}

Watts matrix_peak_power(const Architecture& chip, const Energies& energy) {
  Watts most;
  for (const ElementType type : values_of<ElementType>())
    most = std::max(most, energy.mac[type] * Hertz{chip.compute.peak_macs(type)});
  return most;
}

Watts other_peak_power(const Architecture& chip, const Energies& energy) {
  const Hertz core_cycles = chip.compute.clock * chip.compute.cores;
  return energy.lane_op * chip.compute.core.lanes() * core_cycles +
         energy.scratchpad * Bytes{chip.compute.core.scratchpad.bytes_per_cycle} * core_cycles +
         (energy.dram + energy.transfer) * chip.memory.dram().bandwidth +
         energy.link * chip.network.scale_up().peak();
}

BlockModel model_blocks(const Chip& chip, const Materials& materials) {
  BlockModel model{memory_bill(chip.memory.dram(), chip.physical.dram_stacks, materials.memory)};
  model.areas = block_areas(chip, materials, model.memory.devices);
  for (const Area area : model.areas.values) model.area += area;
  for (const Block block : {Block::Matrix, Block::Vector, Block::Scratchpad, Block::Control})
    model.core_share += model.areas[block] / model.area;
  const Technology::Limits& limits = materials.technology.limits;
  model.edge = materials.memory.edge * model.memory.devices +
               limits.link_edge * link_terabytes(chip.network.scale_up());
  const Area largest = limits.reticle * chip.physical.dies;
  model.least_area =
      largest * std::min(1.0, std::pow(model.edge / edge_of(largest, chip.physical.dies, limits), 2));

  const Process& process = materials.process;
  const Technology::Energy& each = materials.technology.energy;
  model.voltage = {process.nominal_clock, each.voltage_slope, each.least_voltage};
  const double squared = std::pow(model.voltage.at(chip.compute.clock), 2);
  const double logic = process.logic_energy * squared;
  const auto sram_access = [&](Bytes size) {
    return each.sram * std::pow(size / Bytes{0x1p20}, each.sram_growth) * (process.sram_energy * squared);
  };
  Energies& energy = model.energy;
  for (const ElementType type : values_of<ElementType>())
    energy.mac[type] = each.mac[type] * each.mac_overhead * logic;
  energy.lane_op = each.lane_op * logic;
  energy.scratchpad = sram_access(chip.compute.core.scratchpad.size);
  energy.transfer = each.wire * Length{std::sqrt(model.area.value) / 2} * (process.wire_energy * squared);
  if (chip.memory.on_chip().kind == OnChipKind::Cache && chip.memory.on_chip().size.value > 0)
    energy.transfer += sram_access(chip.memory.on_chip().size);
  if (chip.memory.has_die_cache()) energy.transfer += sram_access(chip.memory.die_cache().size);
  energy.dram = materials.memory.energy + each.dram_controller;
  energy.link = each.link;
  model.static_power =
      (each.leakage * process.leakage + each.clock_tree * (chip.compute.clock / process.nominal_clock)) *
      model.area * squared;
  model.tdp = model.static_power + matrix_peak_power(chip, energy) +
              other_peak_power(chip, energy) * each.rated_share;
  return model;
}

}  // namespace tcosim::hardware
