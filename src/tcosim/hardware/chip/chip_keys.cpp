#include <fmt/format.h>

#include "tcosim/hardware/chip/chip.hpp"

namespace tcosim::hardware {
namespace {

constexpr std::string_view systolic = name_of(CoreStyle::Systolic);
constexpr std::string_view simt = name_of(CoreStyle::Simt);
constexpr double most_cycles = 1e6;
constexpr double widest_path = 1 << 20;

/// Holds the path and help text of one key per enum value, since formatting them for every design is slow.
template <class Enum>
class KeysByName {
 public:
  KeysByName(std::string_view prefix, std::string_view meaning,
             const EnumArray<Enum, std::string_view>& more = {}) {
    for (const Enum value : values_of<Enum>()) {
      paths_[value] = fmt::format("{}.{}", prefix, name_of(value));
      meanings_[value] = fmt::format(fmt::runtime(meaning), name_of(value), more[value]);
    }
  }

  template <class Member>
  Key& add(Keys& keys, Enum value, EnumArray<Enum, Member>& members) const {
    return keys.add(std::string_view(paths_[value]), members[value], std::string_view(meanings_[value]));
  }

 private:
  EnumArray<Enum, std::string> paths_;
  EnumArray<Enum, std::string> meanings_;
};

void add_matrix_keys(Keys& keys, MatrixUnits& matrix, SystolicCore& array, MatrixInstruction& instruction) {
  keys.add("core.matrix.count", matrix.count, "Systolic arrays or tensor cores in each core; 0 for none.")
      .between(0, 1024)
      .required();
  keys.add("core.matrix.rows", matrix.rows, "Rows of multiply-add cells in each.")
      .between(1, 8192)
      .required();
  keys.add("core.matrix.cols", matrix.cols, "Columns of multiply-add cells in each.")
      .between(1, 8192)
      .required();
  static const KeysByName<ElementType> rates("core.matrix.rate",
                                             "{} multiply-adds that a cell does in a cycle; 0 if it cannot.");
  for (const ElementType type : values_of<ElementType>()) rates.add(keys, type, matrix.rate).between(0, 64);
  keys.add("core.matrix.efficiency", matrix.efficiency, "The share of its rate that a busy unit sustains.")
      .between(0.05, 1)
      .fitted(0.5, 1);
  keys.add("core.matrix.swap_operands", matrix.swap_operands,
           "Whether a matmul may run transposed, with its operands exchanged.");

  keys.add("core.matrix.fp16_sums", matrix.fp16_sums,
           "Whether an `mma` of fp16 or fp8 may add to sums of fp16.");

  keys.add("core.matrix.sparse", matrix.sparse,
           "Whether it skips the zeros of 2:4 sparse weights, and so multiplies them at twice the rate.");

  keys.add("core.matrix.sparse_efficiency", matrix.sparse_efficiency,
           "The share of that doubled rate that it sustains. The default fits published GEMMs on A100 and "
           "H100, which gain 1.1 to 1.5 times.")
      .between(0.05, 1)
      .measured();

  keys.add("core.matrix.least_scale_block", matrix.least_scale_block,
           "With fp4 or fp6: the shortest block whose scale it applies. NVFP4 needs 16, and the MX formats "
           "32.")
      .between(1, 128);

  keys.add("core.matrix.dataflow", array.dataflow, "What stays in the array: weights, outputs or inputs.")
      .only_for(systolic);
  keys.add("core.matrix.shadow_weights", array.shadow_weights,
           "Whether the next stationary block loads while this one is in use.")
      .only_for(systolic);
  keys.add("core.matrix.overlapped_drain", array.overlapped_drain,
           "Whether a pass may start while the one before it drains.")
      .only_for(systolic);
  keys.add("core.matrix.weight_rows_per_cycle", array.weight_rows_per_cycle,
           "Rows of a stationary block that load in a cycle.")
      .between(0.01, 1024)
      .only_for(systolic);

  keys.add("core.matrix.load_efficiency", array.load_efficiency,
           "The share of that rate that loading sustains.")
      .between(0.05, 1)
      .fitted(0.2, 1)
      .only_for(systolic);
  keys.add("core.matrix.partial_loads", array.partial_loads,
           "Whether a stationary block that does not fill the array loads sooner.")
      .only_for(systolic);
  keys.add("core.matrix.whole_tiles", array.whole_tiles,
           "Whether the stationary operand is fetched in whole blocks of the array's size, padding included. "
           "The scratchpad then keeps no weights between operators.")
      .only_for(systolic);
  keys.add("core.matrix.fixed_folds", array.fixed_folds,
           "Whether tiles are not chosen: the array holds one block, and all of the other operand streams "
           "past if it fits.")
      .only_for(systolic);
  keys.add("core.matrix.narrows_results", array.narrows_results,
           "Whether sums take the operands' type as they drain, not on the vector lanes.")
      .only_for(systolic);

  keys.add("core.matrix.instruction.m", instruction.m, "Rows of the smallest matrix instruction.")
      .between(1, 256)
      .only_for(simt);
  keys.add("core.matrix.instruction.n", instruction.n, "Its columns.").between(1, 256).only_for(simt);
  keys.add("core.matrix.instruction.k", instruction.k,
           "Its depth for 16-bit elements; narrower ones go deeper.")
      .between(1, 256)
      .only_for(simt);
  keys.add("core.matrix.instruction.warps", instruction.warps, "Warps that issue one instruction together.")
      .between(1, 16)
      .only_for(simt);
  keys.add("core.matrix.instruction.cores", instruction.cores,
           "Cores that share one instruction. Each loads, holds and reads only its part of the operand that "
           "their blocks have in common.")
      .between(1, 4)
      .only_for(simt);
  keys.add("core.matrix.instruction.latency", instruction.latency,
           "Cycles from its last issue to its result.")
      .between(0, most_cycles)
      .only_for(simt);
  keys.add("core.matrix.instruction.asynchronous", instruction.asynchronous,
           "Whether warps go on while it runs.")
      .only_for(simt);
}

void add_lane_keys(Keys& keys, Core& core, VectorUnit& vector, SimtCore& warps) {
  keys.add("core.vector.lanes", vector.lanes, "Columns of a vector register.")
      .between(1, 8192)
      .required()
      .only_for(systolic);
  keys.add("core.vector.sublanes", vector.sublanes, "Rows of a vector register.")
      .between(1, 256)
      .only_for(systolic);
  keys.add("core.vector.alus", vector.alus, "Full-rate instructions on whole registers in a cycle.")
      .between(1, 256)
      .only_for(systolic);

  keys.add("core.lane_efficiency", core.lane_efficiency,
           "The share of the lanes' issue slots that is left once operands have moved to and from registers.")
      .between(0.05, 1)
      .fitted(0.2, 1);

  keys.add("core.emulated_fp64", core.emulated_fp64,
           "Where there is no fp64 instruction: the full-rate ones that software takes instead; 0 if none "
           "does.")
      .between(0, 4096);

  keys.add("core.emulated_fp16_convert", core.emulated_fp16_convert,
           "Where no instruction converts to or from fp16: how many times as long software takes; 0 if there "
           "is one.")
      .between(0, 4096)
      .measured();

  keys.add("core.isa", warps.isa, "The family of its instruction set, by which libraries choose it.")
      .measured()
      .only_for(simt);
  keys.add("core.schedulers", warps.schedulers, "Warp schedulers in each core.")
      .between(1, 32)
      .required()
      .only_for(simt);
  keys.add("core.lanes", warps.lanes, "fp32 lanes of each scheduler.")
      .between(1, 1024)
      .required()
      .only_for(simt);
  keys.add("core.warp_size", warps.warp_size, "Threads in a warp.").between(1, 256).only_for(simt);
  keys.add("core.max_warps", warps.max_warps, "Warps that a core holds at once.")
      .between(1, 1024)
      .only_for(simt);
  keys.add("core.max_blocks", warps.max_blocks, "Blocks that a core holds at once.")
      .between(1, 1024)
      .only_for(simt);
  keys.add("core.registers.size", warps.registers, "KiB", "The register file of each core.")
      .between(1024, 0x1p30)
      .only_for(simt);
  keys.add("core.registers.per_thread", warps.registers_per_thread,
           "32-bit registers that one thread may use.")
      .between(1, 65536)
      .only_for(simt);

  keys.add("core.tensor_memory.size", warps.tensor_memory, "KiB",
           "Memory beside the tensor cores that holds their sums in place of the registers. One thread then "
           "issues a whole tile's matmul.")
      .between(0, 0x1p30)
      .only_for(simt);
  keys.add("core.dma.through_registers", warps.loads_through_registers,
           "Whether loads reach the scratchpad through the registers, which can then hold a stage that the "
           "scratchpad has no room for.")
      .only_for(simt);

  keys.add("core.scalar_unit", warps.scalar_unit,
           "Whether arithmetic on indices that a whole warp shares runs beside the lanes, and not on them.")
      .only_for(simt);
  keys.add("core.slots", warps.slots,
           "Instructions that a VLIW compiler may pack into one word, for each lane.")
      .between(1, 16)
      .only_for(simt);
  static const KeysByName<IssueClass> slots("core.slot",
                                            "The slots of a word that one {} instruction may take.");
  for (const IssueClass kind : values_of<IssueClass>()) slots.add(keys, kind, warps.slot).only_for(simt);
}

void add_issue_keys(Keys& keys, Core& core) {
  EnumArray<IssueClass, std::string_view> if_zero;
  if_zero[IssueClass::Fp64] = "; 0 if there is none";
  if_zero[IssueClass::IntMulHigh] = "; 0 if it is as int_mul";
  if_zero[IssueClass::Int24Mul] = "; 0 if the 32-bit multiplier does it";
  static const KeysByName<IssueClass> costs(
      "core.issue", "The cost of one {} instruction, in full-rate instructions or slots{}.", if_zero);
  static const KeysByName<IssueClass> latencies("core.latency",
                                                "Cycles until the result of one {} instruction can be used.");
  for (const IssueClass kind : values_of<IssueClass>())
    costs.add(keys, kind, core.issue).between(if_zero[kind].empty() ? 0.0625 : 0, 4096);
  keys.add("core.int_mul_adds", core.int_mul_adds, "Whether a 32-bit multiply can add as well.");
  for (const IssueClass kind : values_of<IssueClass>())
    latencies.add(keys, kind, core.latency).between(0, most_cycles);
}

void add_core_memory_keys(Keys& keys, Core& core) {
  keys.add("core.scratchpad.size", core.scratchpad.size, "MiB",
           "The core's own memory: vector memory, or shared memory.")
      .between(1, 0x1p40)
      .required();
  keys.add("core.scratchpad.bytes_per_cycle", core.scratchpad.bytes_per_cycle,
           "What it can feed to the matrix units.")
      .between(1, widest_path)
      .required();
  keys.add("core.scratchpad.banks", core.scratchpad.banks, "Banks that share that bandwidth.")
      .between(1, 1024);
  keys.add("core.dma.load_bytes_per_cycle", core.dma.load_bytes_per_cycle,
           "The width of the core's path from memory.")
      .between(1, widest_path)
      .required();
  keys.add("core.dma.store_bytes_per_cycle", core.dma.store_bytes_per_cycle,
           "The width of its path to memory.")
      .between(1, widest_path)
      .required();
  keys.add("core.dma.load_efficiency", core.dma.load_efficiency,
           "The share of its width that the path from memory sustains.")
      .between(0.05, 1)
      .fitted(0.2, 1);
  keys.add("core.dma.store_efficiency", core.dma.store_efficiency, "The same for the path to memory.")
      .between(0.05, 1)
      .fitted(0.1, 1);
  keys.add("core.dma.setup_cycles", core.dma.setup_cycles,
           "Cycles for which starting a transfer holds the path.")
      .between(0, most_cycles)
      .measured();
  keys.add("core.dma.gather_cycles", core.dma.gather_cycles,
           "Cycles to issue the descriptor of each row of a gather or a scatter. The default is an estimate, "
           "from 2 to 30.")
      .between(0, most_cycles)
      .only_for("systolic");
  keys.add("core.dma.granule", core.dma.granule, "B",
           "Transfers round up to this: each row on a SIMT core, each tile on a systolic one.")
      .between(1, 65536);
  keys.add("core.sync_cycles", core.sync_cycles, "Cycles that a stream loses at each wait.")
      .between(0, most_cycles)
      .fitted(2, 500);
}

void add_die_cache_keys(Keys& keys, DieCache& cache) {
  keys.add("die_cache.size", cache.size, "MiB",
           "A cache that only some of the cores share, in front of an `on_chip` cache; 0 for none.")
      .between(0, 0x1p40);
  keys.add("die_cache.count", cache.count, "How many of those there are. Each serves as many cores.")
      .between(1, 1024);
  keys.add("die_cache.bytes_per_cycle_per_core", cache.bytes_per_cycle_per_core,
           "Its bandwidth, divided by the number of its cores.")
      .between(1, widest_path);
  keys.add("die_cache.latency_cycles", cache.latency_cycles, "Cycles from a request to the data.")
      .between(0, most_cycles)
      .measured();
}

void add_on_chip_keys(Keys& keys, OnChipMemory& shared) {
  keys.add("on_chip.kind", shared.kind,
           "A cache carries all traffic; common memory holds only what is read again. By default, a cache on "
           "SIMT cores and common memory on systolic ones.");
  keys.add("on_chip.size", shared.size, "MiB", "The memory that cores share; 0 for none.").between(0, 0x1p40);
  keys.add("on_chip.usable", shared.usable, "The share of it that a working set can fill.")
      .between(0.05, 1)
      .fitted(0.3, 1);
  keys.add("on_chip.bytes_per_cycle_per_core", shared.bytes_per_cycle_per_core,
           "Its bandwidth, divided by the number of cores. The default grows to a core's widest path.")
      .between(1, widest_path);
  keys.add("on_chip.efficiency", shared.efficiency, "The share of that bandwidth that it sustains.")
      .between(0.05, 1)
      .fitted(0.2, 1);
  keys.add("on_chip.multicast", shared.multicast,
           "Cores that one read can serve, if their blocks lie along one axis of the grid and want the same "
           "data.")
      .between(1, 64);
  keys.add("on_chip.latency_cycles", shared.latency_cycles, "Cycles from a request to the data.")
      .between(0, most_cycles)
      .fitted(100, 1500);
}

void add_dram_keys(Keys& keys, Dram& dram, PhysicalDesign& physical) {
  keys.add("dram.type", physical.dram_type, CatalogueKind::Memory,
           "The kind of stack or device. Any DRAM needs it.")
      .affects = Affects::Power;
  keys.add("dram.size", dram.size, "GiB",
           "Capacity; 0 for a chip that keeps everything in its `on_chip` memory.")
      .between(0, 0x1p50)
      .required()
      .affects = Affects::Capacity;
  keys.add("dram.visible", dram.visible,
           "The share of it that programs see, after firmware and error correction.")
      .between(0.01, 1)
      .affects = Affects::Capacity;
  keys.add("dram.bandwidth", dram.bandwidth, "GB/s", "Peak bandwidth. Any DRAM needs it.").between(1e6, 1e15);
  keys.add("dram.stacks", physical.dram_stacks,
           "The stacks or devices that it has; more are added if its size or bandwidth need them. A derived "
           "chip keeps "
           "them, or fewer in proportion, unless it changes the type.")
      .between(0, 4096)
      .unset_by_zero()
      .affects = Affects::Cost;
  keys.add("dram.efficiency", dram.efficiency, "The share of the peak that streaming sustains.")
      .between(0.05, 1)
      .fitted(0.6, 1);
  keys.add("dram.latency", dram.latency, "ns", "From a core's request to the data.")
      .between(0, 1e-3)
      .fitted(200e-9, 1500e-9);
  keys.add("dram.prefetch_buffer", dram.prefetch_buffer, "MiB",
           "SRAM into which the next matmul's weights are fetched while the DRAM would idle; 0 for none.")
      .between(0, 0x1p40);
}

void add_far_keys(Keys& keys, FarMemory& far, PhysicalDesign& physical) {
  keys.add("far_memory.type", physical.far_type, CatalogueKind::Memory,
           "The kind of device of a second tier, which takes what the first has no room for.");
  keys.add("far_memory.size", far.size, "GiB", "Its capacity; 0 for none.").between(0, 0x1p56);
  keys.add("far_memory.bandwidth", far.bandwidth, "GB/s", "Its peak bandwidth, towards the chip.")
      .between(0, 1e15);
  keys.add("far_memory.efficiency", far.efficiency, "The share of that peak that streaming sustains.")
      .between(0.05, 1);
  keys.add("far_memory.latency", far.latency, "us",
           "From asking for a copy to its first data. A flash read's own time is added.")
      .between(0, 1);
  keys.add("far_memory.on_host", physical.far_on_host,
           "Whether it is the host's, and is reached through a link. Flash always is.");
}

void add_die_keys(Keys& keys, PhysicalDesign& physical) {
  keys.add("dies", physical.dies, "Equal dies that make up the chip, in a row on an interposer.")
      .between(1, 16);
  keys.add("die_link.bandwidth", physical.die_link, "GB/s",
           "Between neighbouring dies, one way; by default 5 TB/s, or as much as their edge allows.")
      .between(1e6, 1e15);
  keys.add("die_link.latency", physical.die_latency, "ns",
           "Of crossing to a neighbouring die. The default is an estimate, from 10 to 120.")
      .between(0, 1e-5);
}

void add_detailed_keys(Keys& keys, OnChipMemory& shared) {
  keys.add("on_chip.line", shared.line, "B",
           "For the detailed engine: the bytes under one tag, rounded up to whole granules.")
      .between(16, 65536);
  keys.add("on_chip.ways", shared.ways, "For the detailed engine: lines in each set.").between(1, 64);
  keys.add("on_chip.slices", shared.slices,
           "For the detailed engine: parts that share its bandwidth; 0 for one to each DRAM channel.")
      .between(0, 4096)
      .unset_by_zero();
}

void add_detailed_keys(Keys& keys, Dram& dram) {
  keys.add("dram.channels", dram.channels,
           "For the detailed engine: channels that share the bandwidth; 0 for one to each 32 GB/s.")
      .between(0, 4096)
      .unset_by_zero();
  keys.add("dram.banks", dram.banks, "For the detailed engine: banks on each channel.").between(1, 256);
  keys.add("dram.row", dram.row, "B", "For the detailed engine: what a bank holds open.").between(64, 65536);
  keys.add("dram.row_cycle", dram.row_cycle, "ns",
           "For the detailed engine: from opening one row of a bank to the next.")
      .between(0, 1e-5);
  keys.add("dram.queue", dram.queue,
           "For the detailed engine: requests that a channel holds, and may reorder.")
      .between(1, 1024);
}

void add_network_keys(Keys& keys, Network& network) {
  NetworkTier& links = network.scale_up();
  NetworkTier& port = network.scale_out();
  keys.add("links.count", links.count, "Links to other chips.").between(0, 1024);
  keys.add("links.bandwidth", links.bandwidth, "GB/s", "Of each link, one way.").between(0, 1e14);
  keys.add("links.efficiency", links.efficiency, "The share of it that carries data in a long transfer.")
      .between(0.05, 1)
      .fitted(0.4, 1);
  keys.add("links.latency", links.latency, "us", "From one chip's store to another's load.")
      .between(0, 1)
      .fitted(0.2e-6, 10e-6);
  keys.add("links.setup", network.collective_setup, "us",
           "What a library's collective takes, beyond its launch, to start on all its chips.")
      .between(0, 1)
      .fitted(0.5e-6, 20e-6);
  keys.add("links.reduce_in_switch", links.reduce_in_switch, "Whether the switches between chips can add.");
  keys.add("links.topology", links.topology,
           "A torus has two links for each axis, up to three. In a mesh each pair of chips has its own, or "
           "with too few links takes a detour.");
  keys.add("links.domain", links.domain, "The most chips that links join; by default, those of one host.")
      .between(1, 1 << 20);
  keys.add("links.wrap", links.wrap, "The shortest side of a torus that closes into a ring.")
      .between(2, 1024);
  keys.add("links.sides.x", links.sides[0],
           "The chips along a torus's first axis; 0 for as many as a cube needs.")
      .between(0, 1 << 20);
  keys.add("links.sides.y", links.sides[1], "The same for its second axis.").between(0, 1 << 20);
  keys.add("links.sides.z", links.sides[2], "The same for its third.").between(0, 1 << 20);
  keys.add("links.radix", links.radix,
           "The links that one switch joins; by default 72, or as many as the largest switch carries. A "
           "larger domain takes more tiers.")
      .between(4, 4096);
  keys.add("links.switch_latency", links.switch_latency, "us",
           "Of each further switch on a path, with its cable. The default is an estimate, from 0.15 to 0.6.")
      .between(0, 1);
  keys.add("network.oversubscription", port.oversubscription,
           "A leaf switch's bandwidth towards its chips over that towards the other leaves.")
      .between(1, 64);
  keys.add("network.bandwidth", port.bandwidth, "GB/s",
           "The chip's port, one way, to its host and to chips that no link reaches.")
      .between(1e6, 1e13);
  keys.add("network.reduce_in_switch", port.reduce_in_switch, "Whether the network's switches can add.");
  keys.add("network.efficiency", port.efficiency, "The share of it that carries data.").between(0.05, 1);
  keys.add("network.latency", port.latency, "us", "From one chip to another through that port.")
      .between(0, 1);
}

void add_cost_keys(Keys& keys, PhysicalDesign& physical, Network& network, CommercialTerms& terms) {
  keys.add("wafer_scale", physical.wafer_scale,
           "Whether the chip is one stitched wafer, which routes round its defects to `spare_cores`.");
  keys.add("spare_cores", physical.spare_cores,
           "Further cores that are made, to stand in for those with defects.")
      .between(0, 1 << 20);
  keys.add("host.chips", network.chips_per_host, "Chips that share one host.").between(1, 16).affects =
      Affects::Capacity;
  keys.add("owner_volume", terms.owner_volume,
           "Beside a `rent`, for a chip that only its owner builds: once changed, it is built with this "
           "`volume`.")
      .between(1, 1e12);
  keys.add("rent_reserved", terms.rent_reserved, "Whether rent is due for idle hours too.");
  keys.add_sampled([&] {
    keys.add("die_area", physical.die_area, "mm2",
             "The published area of all dies. Chips derived from this one scale it by their modelled area.")
        .between(0.01, 1e5);
    keys.add("tdp", physical.tdp, "W", "The published TDP, with memory. It is scaled likewise.")
        .between(1e-3, 1e5)
        .affects = Affects::Power;
    keys.add("price", terms.price, "USD",
             "Makes the chip a bought one, board included. It is scaled by build cost.")
        .between(0.01, 1e9);
    keys.add("rent", terms.rent, "USD/h",
             "Makes the chip a rented one, with its host, network and power. It is scaled likewise.")
        .between(1e-4 / one_hour.value, 1e6 / one_hour.value);
    keys.add("volume", terms.volume, "Makes the chip a built one: the number that share its design cost.")
        .between(1, 1e12);
    keys.add("nre", terms.nre, "USD", "Design, masks and software in all; by default, from the process.")
        .between(1, 1e12);
    keys.add("host.price", terms.host_price, "USD", "The host without its chips.").between(0, 1e9);
    keys.add("host.power", terms.host_power, "W", "The host's TDP without its chips.").between(0, 1e6);
  });
}

void add_maturity_keys(Keys& keys, Maturity& maturity) {
  keys.add("maturity.shipped", maturity.shipped,
           "The share of its best schedules' speed that its maker's software reaches. A new design loses it, "
           "and 0 makes a chip one.")
      .between(0, 1)
      .unset_by_zero();
  keys.add("maturity.share", maturity.share,
           "The share that software reaches at first; by default, the shipped one or the technology's.")
      .between(0.01, 1);
  keys.add("maturity.gain", maturity.gain, "By how much that grows each year: 0.5 is half as fast again.")
      .between(0, 10);
  keys.add("maturity.ceiling", maturity.ceiling, "The share at which it stops growing.").between(0.01, 1);
}

void add_energy_keys(Keys& keys, PhysicalDesign& physical) {
  keys.add("switching_energy", physical.switching_energy,
           "The cores' real energy for each event, over the modelled one. If absent, it follows from the "
           "TDP.")
      .between(0.05, 20)
      .fitted(0.3, 3);
  keys.add("standing_power", physical.standing_power,
           "The same for the power that a running chip draws whatever it does.")
      .between(0.05, 20)
      .measured();
  keys.add("dram_energy", physical.dram_energy, "The same for the energy of each byte from DRAM.")
      .between(0.05, 20)
      .measured();
}

void add_core_keys(Keys& keys, Microarchitecture& compute) {
  Core& core = compute.core;
  auto& array = keys.alternative<SystolicCore>(core.variant);
  auto& warps = keys.alternative<SimtCore>(core.variant);
  keys.add("cores", compute.cores, "Cores in use.").between(1, 1 << 20).required();
  keys.add_variant<CoreStyle>("core.style", core.variant, "Arrays beside a vector unit, or warps of threads.")
      .required();
  add_matrix_keys(keys, core.matrix, array, warps.instruction);
  add_lane_keys(keys, core, array.vector, warps);
  add_issue_keys(keys, core);
  add_core_memory_keys(keys, core);
  keys.add("mesh.bytes_per_cycle", compute.mesh.bytes_per_cycle,
           "The width of each link, one way, of a mesh between the cores; 0 for a crossbar. A mesh "
           "multicasts operands, and keeps tensors in the scratchpads.")
      .between(0, widest_path)
      .only_for(systolic);
  keys.add("mesh.hop_cycles", compute.mesh.hop_cycles, "Cycles from one core to the next.")
      .between(0, most_cycles)
      .only_for(systolic);
}

}  // namespace

Keys chip_keys(Chip& chip) {
  using enum Affects;
  static const KeysByName<WorkKind> calibrated(
      "calibrated", "The element types, or `any`, in which measured {} times were fitted.");
  Keys keys;
  keys.reserve(240);
  keys.add_version(chip.version);
  keys.add_affecting(Labels, [&] {
    keys.add("name", chip.name, "What results call the chip; by default, its file's name.");
    keys.add("about", chip.about, "A line for `tcosim list`.");
  });
  keys.add_affecting(Power, [&] {
    keys.add("process", chip.physical.process, CatalogueKind::Process, "The process node.").required();
    keys.add("technology", chip.physical.technology, CatalogueKind::Technology,
             "Area, energy and price of the building blocks.");
  });
  keys.add("clock", chip.compute.clock, "GHz", "The cores' clock.").between(1e6, 1e11).required();
  keys.add("launch", chip.compute.launch, "us", "The fixed time of each kernel launch.")
      .between(0, 1)
      .fitted(0.05e-6, 50e-6);
  keys.add_affecting(Power, [&] { add_energy_keys(keys, chip.physical); });
  keys.add_affecting(Code, [&] {
    add_core_keys(keys, chip.compute);
    add_die_cache_keys(keys, chip.memory.die_cache());
    add_on_chip_keys(keys, chip.memory.on_chip());
  });
  add_dram_keys(keys, chip.memory.dram(), chip.physical);
  keys.add_affecting(Power, [&] {
    add_far_keys(keys, chip.memory.far(), chip.physical);
    add_die_keys(keys, chip.physical);
  });
  keys.add_affecting(Code, [&] { add_detailed_keys(keys, chip.memory.on_chip()); });
  add_detailed_keys(keys, chip.memory.dram());
  add_network_keys(keys, chip.network);
  keys.add_affecting(Cost, [&] {
    add_cost_keys(keys, chip.physical, chip.network, chip.commercial);
    keys.add_sampled([&] { add_maturity_keys(keys, chip.commercial.maturity); });
  });
  for (const WorkKind kind : values_of<WorkKind>())
    calibrated.add(keys, kind, chip.calibrated).affects = Labels;
  return keys;
}

Affects affected_by(std::string_view path) {
  Chip chip;
  return chip_keys(chip).find({std::string(path)}).affects;
}

}  // namespace tcosim::hardware
