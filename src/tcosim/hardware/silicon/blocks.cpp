#include "tcosim/hardware/silicon/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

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
  const Area cell = (largest + (all - largest) * each.further_type) *
                    (1 + each.array_option * options + (units.sparse ? each.sparse : 0));
  const double edges = is_array ? units.rows + units.cols * core.systolic().weight_rows_per_cycle : 0;
  const double converters = is_array && core.systolic().narrows_results ? units.cols : 0;
  const double roundings = units.fp16_sums ? units.cols : 0;
  return cell * units.cells() +
         (each.array_edge * edges + each.lane[IssueClass::Convert] * (converters + roundings)) * units.count;
}

/// The area that draws standing power and lengthens wires. The energy constants were set on GPUs that have
/// selectors for 2:4 sparsity, and so already cover those.
Area powered_area(const BlockModel& model, const Core& core, const Technology::Areas& each) {
  if (!core.matrix.sparse || model.areas[Block::Matrix].value == 0) return model.area;
  Core dense = core;
  dense.matrix.sparse = false;
  return model.area - model.areas[Block::Matrix] * (1 - matrix_area(dense, each) / matrix_area(core, each));
}

Area sum_of(const EnumArray<Block, Area>& areas) {
  return std::accumulate(areas.values.begin(), areas.values.end(), Area{});
}

/// The links to other chips and to the host's far memory, in TB/s one way.
double serial_terabytes(const Chip& chip, const Materials& materials) {
  const bool has_host_link = chip.memory.has_far_memory() && is_on_host(chip.physical, materials.far);
  return link_terabytes(chip.network.scale_up()) +
         (has_host_link ? chip.memory.far().bandwidth / Bandwidth{1e12} : 0);
}

/// The far memory's devices that the die drives itself.
double attached_devices(const Chip& chip, const Materials& materials, const BlockModel& model) {
  return is_on_host(chip.physical, materials.far) ? 0 : model.far.devices;
}

/// The wires from the cores to memory. A crossbar's span the chip, and a mesh's one core. `others` is the
/// area that they cross.
Area network_area(const Chip& chip, const Materials& materials, Area others, double cores) {
  const Core& core = chip.compute.core;
  const Technology::Areas& each = materials.technology.area;
  const std::int64_t partners = core.is_simt() ? core.simt().instruction.cores - 1 : 0;
  const bool has_mesh = chip.compute.has_mesh();
  const double width =
      (core.dma.load_bytes_per_cycle + core.dma.store_bytes_per_cycle) *
          (1 + each.multicast * static_cast<double>(chip.memory.on_chip().multicast - 1 + partners)) +
      (has_mesh ? CoreMesh::links * chip.compute.mesh.bytes_per_cycle * (1 + each.multicast) : 0);
  return each.wire * width * materials.process.wire_area * cores *
         std::min(1.0, std::sqrt(others / each.full_size / (has_mesh ? cores : 1)));
}

EnumArray<Block, Area> block_areas(const Chip& chip, const Materials& materials, const BlockModel& model) {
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
  const Area control =
      core.is_simt() ? each.scheduler * core.simt().schedulers +
                           each.warp_slot * (core.simt().max_warps + core.simt().max_blocks)
                     : std::min(each.systolic_control, sum_of(areas) * (each.control_share / logic / cores));
  areas[Block::Control] = control * logic * cores;
  if (const OnChipMemory& shared = chip.memory.on_chip(); shared.size.value > 0) {
    areas[Block::OnChip] =
        (each.sram * shared.size + each.sram_port * shared.bytes_per_cycle_per_core * cores) * sram;
    if (shared.kind == OnChipKind::Cache) areas[Block::OnChip] += each.cache_overhead * shared.size * logic;
  }
  if (const DieCache& near = chip.memory.die_cache(); near.size.value > 0)
    areas[Block::OnChip] += (each.sram * sram + each.cache_overhead * logic) * near.size * near.count +
                            each.sram_port * near.bytes_per_cycle_per_core * cores * sram;
  areas[Block::OnChip] += each.sram * chip.memory.dram().prefetch_buffer * sram;
  areas[Block::MemoryInterface] = materials.memory.interface * model.memory.devices +
                                  materials.far.interface * attached_devices(chip, materials, model);
  areas[Block::Links] = each.link * serial_terabytes(chip, materials) +
                        each.die_link * (chip.physical.dies - 1) *
                            (chip.physical.die_link.value_or(usual_die_link) / usual_die_link);
  areas[Block::Network] = network_area(chip, materials, sum_of(areas), cores);
  areas[Block::Rest] = std::min(each.rest, sum_of(areas) * each.rest_share);
  return areas;
}

MemoryBill memory_bill(Bytes size, Bandwidth bandwidth, std::optional<std::int64_t> stacks,
                       const MemoryDevice& device) {
  if (size.value == 0) return {};
  const double fewest = rounded_up(size / device.largest);
  MemoryBill bill{
      std::max({fewest, rounded_up(bandwidth / device.bandwidth), static_cast<double>(stacks.value_or(1))})};
  // Each device has either the smallest or the largest capacity that is made.
  const Bytes step = device.largest - device.smallest;
  const auto capacity = [&](double devices) {
    const Bytes rest = size - device.smallest * devices;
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

Area largest_area(const PhysicalDesign& physical, const Technology::Limits& limits) {
  return physical.wafer_scale ? limits.wafer : limits.reticle * physical.dies;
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
         (energy.dram + energy.transfer) * chip.home_bandwidth() +
         (chip.compute.has_mesh()
              ? energy.transfer * Bytes{CoreMesh::links * chip.compute.mesh.bytes_per_cycle} * core_cycles
              : Watts{}) +
         energy.far * chip.memory.far().bandwidth + energy.link * chip.network.scale_up().peak();
}

BlockModel model_blocks(const Chip& chip, const Materials& materials) {
  const Dram& dram = chip.memory.dram();
  const FarMemory& far = chip.memory.far();
  BlockModel model{memory_bill(dram.size, dram.bandwidth, chip.physical.dram_stacks, materials.memory),
                   memory_bill(far.size, far.bandwidth, {}, materials.far)};
  model.areas = block_areas(chip, materials, model);
  model.area = sum_of(model.areas);
  for (const Block block : {Block::Matrix, Block::Vector, Block::Scratchpad, Block::Control})
    model.core_share += model.areas[block] / model.area;
  // A wafer's SRAM lies in its cores, and its network has spare paths.
  if (chip.physical.wafer_scale)
    model.core_share += (model.areas[Block::OnChip] + model.areas[Block::Network]) / model.area;
  const Technology::Limits& limits = materials.technology.limits;
  model.edge = materials.memory.edge * model.memory.devices +
               materials.far.edge * attached_devices(chip, materials, model) +
               limits.link_edge * serial_terabytes(chip, materials);
  const Area largest = largest_area(chip.physical, limits);
  model.least_area = std::min(
      largest, std::max(largest * std::pow(model.edge / edge_of(largest, chip.physical.dies, limits), 2),
                        materials.memory.covers * model.memory.devices));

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
  // A mesh pays for each hop, and its on-chip memory lies beside its cores.
  const double parts = chip.compute.has_mesh() ? static_cast<double>(chip.compute.cores) : 1;
  const Area powered = powered_area(model, chip.compute.core, materials.technology.area);
  energy.transfer = each.wire * Length{std::sqrt(powered.value / parts) / (parts > 1 ? 1 : 2)} *
                    (process.wire_energy * squared);
  if (chip.memory.on_chip().kind == OnChipKind::Cache && chip.memory.on_chip().size.value > 0)
    energy.transfer += sram_access(chip.memory.on_chip().size);
  if (chip.memory.has_die_cache()) energy.transfer += sram_access(chip.memory.die_cache().size);
  const auto access = [&](const MemoryDevice& device) {
    return device.energy + device.controller.value_or(each.dram_controller);
  };
  energy.dram =
      chip.memory.has_dram() ? access(materials.memory) : sram_access(chip.memory.on_chip().size / parts);
  if (chip.memory.has_far_memory())
    energy.far = access(materials.far) + each.link * (is_on_host(chip.physical, materials.far) ? 1 : 0);
  energy.link = each.link;
  model.static_power =
      (each.leakage * process.leakage + each.clock_tree * (chip.compute.clock / process.nominal_clock)) *
      powered * squared;
  model.tdp = model.static_power + matrix_peak_power(chip, energy) +
              other_peak_power(chip, energy) * each.rated_share;
  return model;
}

}  // namespace tcosim::hardware
