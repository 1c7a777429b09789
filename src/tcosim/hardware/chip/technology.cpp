#include "tcosim/hardware/chip/technology.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include <fmt/format.h>

namespace tcosim::hardware {
namespace {

void add_area_keys(Keys& keys, Technology::Areas& area) {
  for (const ElementType type : values_of<ElementType>())
    keys.add(fmt::format("area.mac.{}", name_of(type)), area.mac[type], "um2",
             fmt::format("One {} multiply-add a cycle, in a matrix unit.", name_of(type)));
  keys.add("area.further_type", area.further_type,
           "The share of its own area that each type but the largest adds to a cell.");
  keys.add("area.array_option", area.array_option,
           "What shadow weights, overlapped drain and operand swapping each add to a cell.");
  keys.add("area.array_edge", area.array_edge, "um2",
           "Queues and accumulators, for each row and column of an array.");
  for (const IssueClass kind : values_of<IssueClass>())
    keys.add(fmt::format("area.lane.{}", name_of(kind)), area.lane[kind], "um2",
             fmt::format("One {} result a cycle, in the vector lanes.", name_of(kind)));
  keys.add("area.sram", area.sram, "mm2/MiB", "Large SRAM with its periphery.");
  keys.add("area.registers", area.registers, "mm2/MiB", "A banked register file.");
  keys.add("area.cache_overhead", area.cache_overhead, "mm2/MiB", "Tags and slice logic of a cache.");
  keys.add("area.sram_port", area.sram_port, "um2", "Banking, for each byte a cycle of an SRAM's bandwidth.");
  keys.add("area.wire", area.wire, "um2", "The on-chip network, for each byte a cycle of a core's paths.");
  keys.add("area.multicast", area.multicast,
           "The share that each further core in a multicast adds to that network.");
  keys.add("area.systolic_control", area.systolic_control, "mm2",
           "A systolic core's scalar unit, sequencer and DMA engines.");
  keys.add("area.scheduler", area.scheduler, "mm2", "One warp scheduler with its instruction cache.");
  keys.add("area.warp_slot", area.warp_slot, "um2", "The state of one resident warp or block.");
  keys.add("area.link", area.link, "mm2", "Link PHY, for each TB/s one way. It does not shrink.");
  keys.add("area.die_link", area.die_link, "mm2",
           "Die-to-die interfaces of 5 TB/s, for each die after the first. They do not shrink.");
  keys.add("area.rest", area.rest, "mm2", "Host interface, clocks and management. It does not shrink.");
}

void add_energy_keys(Keys& keys, Technology::Energy& energy) {
  for (const ElementType type : values_of<ElementType>())
    keys.add(fmt::format("energy.mac.{}", name_of(type)), energy.mac[type], "pJ",
             fmt::format("The arithmetic of one {} multiply-add.", name_of(type)));
  keys.add("energy.mac_overhead", energy.mac_overhead, "A cell's whole energy over that of its arithmetic.");
  keys.add("energy.lane_op", energy.lane_op, "pJ",
           "One lane of a full-rate instruction, with its registers.");
  keys.add("energy.sram", energy.sram, "pJ/B", "An access to 1 MiB of SRAM.");
  keys.add("energy.sram_growth", energy.sram_growth, "The power of its size by which that grows.");
  keys.add("energy.wire", energy.wire, "fJ/bit/mm", "On-chip wires. A transfer crosses half the die.");
  keys.add("energy.dram_controller", energy.dram_controller, "pJ/bit",
           "What the controller adds to a memory's own energy.");
  keys.add("energy.link", energy.link, "pJ/bit", "Links between chips.");
  keys.add("energy.leakage", energy.leakage, "W/mm2", "What transistors draw without switching.");
  keys.add("energy.clock_tree", energy.clock_tree, "W/mm2", "Ungated clocks, at the nominal clock.");
  keys.add("energy.voltage_slope", energy.voltage_slope,
           "The relative rise in voltage for each relative rise in clock.");
  keys.add("energy.least_voltage", energy.least_voltage, "The lowest voltage, over the nominal one.");
  keys.add("energy.rated_share", energy.rated_share,
           "The share of their peak that all else draws at the TDP, beside busy matrix units.");
  keys.add("energy.unmodelled", energy.unmodelled,
           "Real energy over the blocks' sum, for a chip with no published TDP: control and regulators.")
      .positive();
  for (const CoreStyle style : values_of<CoreStyle>())
    keys.add(fmt::format("energy.rating.{}", name_of(style)), energy.rating[style],
             fmt::format("The TDP of such a {} chip, over what it would draw at its full clock.",
                         name_of(style)))
        .positive();
}

void add_price_keys(Keys& keys, Technology::Prices& price) {
  keys.add("price.clustering", price.clustering, "The parameter c of the yield (1 + area x defects / c)^-c.")
      .positive();
  keys.add("price.substrate", price.substrate, "USD/mm2",
           "An organic package, for each mm2 that it carries.");
  keys.add("price.interposer", price.interposer, "USD/mm2", "What a silicon interposer adds to that.");
  keys.add("price.stack_footprint", price.stack_footprint, "mm2",
           "What one memory stack takes of the interposer.");
  keys.add("price.bond_yield", price.bond_yield, "The chance that bonding one die or stack spoils nothing.")
      .between(0.5, 1);
  keys.add("price.test", price.test, "Assembly and test, over the cost of die and package.");
  keys.add("price.margin", price.margin, "The share of a built chip's price that the design partner keeps.")
      .between(0, 0.99);
  keys.add("price.board", price.board, "USD", "A built chip's board.");
  keys.add("price.board_power", price.board_power, "USD/W", "Its regulators and heat sink.");
  keys.add("price.network", price.network, "USD/GBps",
           "A chip's network port, with its cables and switches.");
  keys.add("price.link_switch", price.link_switch, "USD/GBps",
           "One port of a switch for a chip's links. A backplane between hosts costs as much again.");
}

void add_outlook_keys(Keys& keys, Technology& technology) {
  Technology::NewSoftware& maturity = technology.maturity;
  keys.add("maturity.share", maturity.share,
           "The share of its best schedules' speed that a new design's software reaches at first.")
      .between(0.01, 1);
  keys.add("maturity.gain", maturity.gain, "By how much that grows each year.").between(0, 10);
  keys.add("maturity.ceiling", maturity.ceiling, "The share at which it stops growing.").between(0.01, 1);
  Technology::Errors& error = technology.error;
  keys.add("error.area", error.area,
           "Real over modelled area; for a derived chip, the power to which the modelled change is raised.")
      .between(0.1, 10);
  keys.add("error.power", error.power, "The same for the TDP.").between(0.1, 10);
}

template <class Figures>
void take_if_only_prices_differ(Sourced<Figures>& own, Sourced<Figures> other, Keys (*declare)(Figures&)) {
  if (own.settings == other.settings) return;
  const Keys ours = declare(own);
  const Keys theirs = declare(other);
  if (std::ranges::equal(ours.all(), theirs.all(),
                         [](const Key& a, const Key& b) { return a.is_sampled || a.agrees_with(b); }))
    own = std::move(other);
}

/// Files of release 0.1 lack these, so they default to the catalogue's values.
void add_architecture_keys(Keys& keys, Technology& technology) {
  Technology::Areas& area = technology.area;
  keys.add("area.sparse", area.sparse, "What skipping the zeros of 2:4 weights adds to a cell.");
  keys.add("area.control_share", area.control_share,
           "The most that a systolic core's control takes, over its units and scratchpad.");
  keys.add("area.rest_share", area.rest_share, "The most that `area.rest` takes, over all other blocks.");
  keys.add("area.full_size", area.full_size, "mm2",
           "Across less than this area, wires are shorter than `area.wire` assumes.")
      .positive();
  keys.add("energy.die_link", technology.energy.die_link, "pJ/bit", "Crossing to a neighbouring die.");
  keys.add("energy.switch_port", technology.energy.switch_port, "pJ/bit",
           "One port of a switch, or one end of an optical link. Both draw it when idle too.");
  Technology::Limits& limits = technology.limits;
  keys.add("limits.die_link_edge", limits.die_link_edge, "mm",
           "Die edge for each TB/s between two dies, one way.")
      .positive();
  keys.add("limits.wafer", limits.wafer, "mm2", "The largest wafer-scale chip.");
  keys.add("limits.switch_bandwidth", limits.switch_bandwidth, "GB/s",
           "All the ports of the largest switch, one way.")
      .positive();
  keys.add("limits.copper_chips", limits.copper_chips,
           "The chips that copper reaches. Links beyond them are optical.")
      .between(1, 1 << 20);
  keys.add("limits.host_devices", limits.host_devices, "The memory modules or drives that one host holds.")
      .between(1, 1 << 20);
  keys.add("small_chip", technology.small_chip, "W",
           "Below this TDP, a chip's board shrinks in proportion, and so do a host and a port that it "
           "does not state.")
      .positive();
  keys.add_sampled([&] {
    keys.add("price.optics", technology.price.optics, "USD/GBps", "One end of an optical link.");
    keys.add("price.upper_network", technology.price.upper_network,
             "The share of `price.network` that lies above the leaf switches.")
        .between(0, 1);
    keys.add("price.wafer_package", technology.price.wafer_package, "USD/mm2",
             "A wafer's power delivery, connector and cold plate.");
  });
}

/// Model files leave nothing to defaults, so that each figure has a source.
Keys all_required(Keys keys, std::int64_t& version) {
  keys.require_all();
  keys.add_version(version);
  return keys;
}

}  // namespace

Keys process_keys(Process& process) {
  Keys keys;
  keys.add("logic_area", process.logic_area, "The area of logic, over that at 7 nm.").positive();
  keys.add("sram_area", process.sram_area, "The area of SRAM, over that at 7 nm.").positive();
  keys.add("wire_area", process.wire_area, "The area of wiring, over that at 7 nm.").positive();
  keys.add("logic_energy", process.logic_energy, "The energy of arithmetic, over that at 7 nm.").positive();
  keys.add("sram_energy", process.sram_energy, "The same for an access to SRAM.").positive();
  keys.add("wire_energy", process.wire_energy, "The same for a length of wire.").positive();
  keys.add("leakage", process.leakage, "The same for the leakage of an area.");
  keys.add("nominal_clock", process.nominal_clock, "GHz", "The clock that the nominal voltage gives.")
      .positive();
  keys.add("top_clock", process.top_clock, "GHz", "The highest clock that an accelerator reaches.")
      .positive();
  keys.add("carbon", process.carbon, "g/cm2", "CO2e from making a wafer: electricity, gases and materials.");
  keys.add_sampled([&] {
    keys.add("wafer", process.wafer, "USD", "A processed 300 mm wafer.").positive();
    keys.add("defects_per_cm2", process.defects_per_cm2, "Defect density.").between(0, 10);
    keys.add("design", process.design, "USD", "Designing and verifying one chip, with licences.");
    keys.add("masks", process.masks, "USD", "One set of masks.");
    keys.add("software", process.software, "USD", "A new chip's compiler, libraries and drivers.");
  });
  return all_required(std::move(keys), process.version);
}

Keys memory_keys(MemoryDevice& memory) {
  Keys keys;
  keys.add("bandwidth", memory.bandwidth, "GB/s", "Of one stack, device or module.").positive();
  keys.add("smallest", memory.smallest, "GiB", "The least that one holds.").positive();
  keys.add("largest", memory.largest, "GiB", "The most that one holds.").positive();
  keys.add("price", memory.price, "USD/GiB", "What a chip's maker pays.").sampled();
  keys.add("carbon", memory.carbon, "g/GiB", "CO2e from making it.");
  keys.add("energy", memory.energy, "pJ/bit", "In the device and its interface.");
  keys.add("interface", memory.interface, "mm2", "PHY and controller for one.");
  keys.add("edge", memory.edge, "mm", "The die edge that one takes.");
  keys.add("stacked", memory.stacked, "Whether it needs an interposer.");
  keys = all_required(std::move(keys), memory.version);
  keys.add("covers", memory.covers, "mm2",
           "For DRAM that is bonded onto the die: the area that one device takes there.");
  keys.add("bond_yield", memory.bond_yield, "The chance that bonding one such device spoils nothing.")
      .between(0.5, 1)
      .sampled();
  keys.add("most_heat", memory.most_heat, "W/mm2", "The most that a die may draw under it.");
  keys.add("controller", memory.controller, "pJ/bit",
           "Its controller's energy; by default, the technology's `energy.dram_controller`.");
  keys.add("writes_a_day", memory.writes_a_day,
           "For flash: how often in a day its whole capacity may be written.")
      .between(0, 1e6);
  keys.add("read_time", memory.read_time, "us", "For flash: the time of a read.");
  keys.add("page", memory.page, "KiB", "For flash: the least that a read fetches.");
  keys.add("standby", memory.standby, "W",
           "As far memory: what one device of the largest size draws when idle.");
  return keys;
}

Keys technology_keys(Technology& technology) {
  Keys keys;
  add_area_keys(keys, technology.area);
  add_energy_keys(keys, technology.energy);
  keys.add("wire_delay", technology.wire_delay, "ns/mm", "Across an SRAM, which makes a larger one slower.");
  keys.add("limits.reticle", technology.limits.reticle, "mm2", "The largest die.");
  keys.add("limits.package", technology.limits.package, "mm2",
           "The most dies and stacks that a package carries.");
  keys.add("limits.usable_edge", technology.limits.usable_edge,
           "The share of the die's edge that memory and links can take.");
  keys.add("limits.link_edge", technology.limits.link_edge, "mm",
           "Die edge for each TB/s of links, one way.");
  keys.add("carbon.board", technology.carbon.board, "kg",
           "CO2e from making a chip's package, board and network port.");
  keys.add("carbon.host", technology.carbon.host, "kg", "CO2e from making a host.");
  keys.add_sampled([&] {
    add_price_keys(keys, technology.price);
    add_outlook_keys(keys, technology);
  });
  for (const Trust::Level level : values_of<Trust::Level>())
    keys.add(fmt::format("error.time.{}", name_of(level)), technology.error.time[level],
             fmt::format("The mean error of times whose trust is `{}`.", name_of(level)))
        .between(0, 2);
  keys = all_required(std::move(keys), technology.version);
  add_architecture_keys(keys, technology);
  keys.add("error.unanchored_area", technology.error.unanchored_area,
           "Real over modelled area for a chip with no `die_area` in its lineage; by default, `error.area`.")
      .between(0.1, 10)
      .sampled();
  keys.add("error.deployment.dense", technology.error.dense_deployment,
           "The mean error of a dense model's throughput on a measured chip, beyond what the errors of its "
           "times explain.")
      .between(0, 1);
  keys.add("error.deployment.moe", technology.error.moe_deployment, "The same for an MoE model.")
      .between(0, 1);
  keys.add("launch.least", technology.least_launch, "us",
           "The least `launch` that Monte Carlo samples take for an unmeasured chip.")
      .between(0, 1);
  keys.add("launch.most", technology.most_launch, "us", "The most.").between(0, 1);
  keys.add("market_gain", technology.market_gain,
           "By how much chips on sale get faster for the same money each year. It prices a head start that "
           "no `timeline` charges for.")
      .between(0, 10);
  keys.add("area.mac.fp6", technology.area.mac[ElementType::Fp6], "um2",
           "One fp6 multiply-add a cycle; by default, midway between fp4 and fp8.");
  keys.add("energy.mac.fp6", technology.energy.mac[ElementType::Fp6], "pJ",
           "Its arithmetic; by default, likewise.");
  return keys;
}

template <class Figures>
Sourced<Figures> MaterialFiles::load(CatalogueKind kind, const Reference& reference,
                                     Keys (*declare)(Figures&)) {
  // A user's file may change between two uses, so its text is part of the key.
  std::optional<SourceFile> file;
  if (!in_catalogue(kind, reference.name)) file = open_source(kind, reference);
  const std::pair key = file ? std::pair{file->name, file->text} : std::pair{std::string{}, reference.name};
  const std::scoped_lock lock(guard_);
  auto& parsed = std::get<Parsed<Figures>>(parsed_);
  if (const auto found = parsed.find(key); found != parsed.end()) return found->second;
  Sourced<Figures> figures;
  figures.settings = std::make_shared<Settings>(
      load_into<Figures>(figures, file ? *file : open_source(kind, reference), declare));
  return parsed[key] = figures;
}

namespace {

Sourced<MemoryDevice> load_memory(bool is_present, const Reference& type, MaterialFiles& files) {
  static const Sourced<MemoryDevice> blank{{}, std::make_shared<Settings>()};
  return is_present ? files.load(CatalogueKind::Memory, type, memory_keys) : blank;
}

}  // namespace

Materials::Materials(const Chip& chip, MaterialFiles& files)
    : process(files.load(CatalogueKind::Process, chip.physical.process, process_keys)),
      memory(load_memory(chip.memory.has_dram(), chip.physical.dram_type, files)),
      far(load_memory(chip.memory.has_far_memory(), chip.physical.far_type, files)),
      technology(files.load(CatalogueKind::Technology, chip.physical.technology, technology_keys)) {
  const auto settle_fp6 = [](auto& mac) {
    if (mac[ElementType::Fp6].value == 0)
      mac[ElementType::Fp6] = (mac[ElementType::Fp4] + mac[ElementType::Fp8]) / 2;
  };
  settle_fp6(technology.area.mac);
  settle_fp6(technology.energy.mac);
}

Materials::Materials(const Chip& anchor, const Materials& design, MaterialFiles& files)
    : Materials(anchor, files) {
  technology = design.technology;
  take_if_only_prices_differ(process, design.process, process_keys);
  take_if_only_prices_differ(memory, design.memory, memory_keys);
  take_if_only_prices_differ(far, design.far, memory_keys);
}

}  // namespace tcosim::hardware
