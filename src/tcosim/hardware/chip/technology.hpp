#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "tcosim/hardware/chip/trust.hpp"

// The data of `models/processes`, `models/memories` and `models/technology`. The key declarations in
// technology.cpp document each member.

namespace tcosim::hardware {

/// A chip's total link bandwidth in TB/s per direction, the unit in which link area and die edge are given.
inline double link_terabytes(const NetworkTier& links) {
  return links.bandwidth * links.count / Bandwidth{1e12};
}

struct Process {
  std::int64_t version = 1;
  double logic_area = 1;
  double sram_area = 1;
  double wire_area = 1;
  double logic_energy = 1;
  double sram_energy = 1;
  double wire_energy = 1;
  double leakage = 1;
  Hertz nominal_clock;
  Hertz top_clock;
  Per<Grams, Area> carbon;
  Dollars wafer;
  double defects_per_cm2 = 0;
  Dollars design;
  Dollars masks;
  Dollars software;
};

struct MemoryDevice {
  std::int64_t version = 1;
  Bandwidth bandwidth;
  Bytes smallest;
  Bytes largest;
  Per<Dollars, Bytes> price;
  Per<Joules, Bytes> energy;
  Per<Grams, Bytes> carbon;
  Area interface;
  Length edge;
  bool stacked = false;
  /// For DRAM that is bonded onto the die: the area that one device covers, and what bonding it costs.
  Area covers;
  double bond_yield = 1;
  std::optional<Per<Watts, Area>> most_heat;
  std::optional<Per<Joules, Bytes>> controller;
  /// What one device of the largest size draws when idle, as far memory.
  Watts standby;
  /// For flash.
  std::optional<double> writes_a_day;
  Seconds read_time;
  Bytes page;

  bool is_bonded() const { return covers.value > 0; }
};

/// Areas and energies are those at 7 nm and the nominal voltage.
struct Technology {
  std::int64_t version = 1;

  struct Areas {
    EnumArray<ElementType, Area> mac;
    double further_type = 0;
    double array_option = 0;
    Area array_edge;
    EnumArray<IssueClass, Area> lane;
    Per<Area, Bytes> sram;
    Per<Area, Bytes> registers;
    Per<Area, Bytes> cache_overhead;
    Area sram_port;
    Area wire;
    double multicast = 0;
    Area systolic_control;
    Area scheduler;
    Area warp_slot;
    Area link;
    Area die_link;
    Area rest;
    double sparse = 0.1;
    double control_share = 0.3;
    double rest_share = 0.2;
    Area full_size{225};
  } area;

  struct Energy {
    EnumArray<ElementType, Joules> mac;
    double mac_overhead = 1;
    Joules lane_op;
    Per<Joules, Bytes> sram;
    double sram_growth = 0;
    Per<Per<Joules, Bytes>, Length> wire;
    Per<Joules, Bytes> dram_controller;
    Per<Joules, Bytes> link;
    Per<Watts, Area> leakage;
    Per<Watts, Area> clock_tree;
    double voltage_slope = 0;
    double least_voltage = 1;
    double rated_share = 1;
    double unmodelled = 1;
    EnumArray<CoreStyle, double> rating;
    Per<Joules, Bytes> die_link{4e-12};
    Per<Joules, Bytes> switch_port{80e-12};
  } energy;

  Per<Seconds, Length> wire_delay;

  struct Limits {
    Area reticle;
    Area package;
    double usable_edge = 1;
    Length link_edge;
    Length die_link_edge{2};
    Area wafer{46'225};
    Bandwidth switch_bandwidth{12.8e12};
    std::int64_t copper_chips = 72;
    std::int64_t host_devices = 48;
  } limits;

  struct Prices {
    double clustering = 1;
    Per<Dollars, Area> substrate;
    Per<Dollars, Area> interposer;
    Area stack_footprint;
    double bond_yield = 1;
    double test = 0;
    double margin = 0;
    Dollars board;
    Per<Dollars, Watts> board_power;
    Per<Dollars, Bandwidth> network;
    Per<Dollars, Bandwidth> link_switch;
    Per<Dollars, Bandwidth> optics{8e-9};
    double upper_network = 0.5;
    Per<Dollars, Area> wafer_package{2.5};
  } price;

  struct Carbon {
    Grams board;
    Grams host;
  } carbon;

  /// Default software maturity of a new design: the fraction of the best schedules' speed reached at launch,
  /// its yearly growth, and its limit.
  struct NewSoftware {
    double share = 1;
    double gain = 0;
    double ceiling = 1;
  } maturity;

  struct Errors {
    double area = 1;
    std::optional<double> unanchored_area;
    double power = 1;
    EnumArray<Trust::Level, double> time;
    /// The mean error of a whole deployment's throughput, beyond that of its times.
    double dense_deployment = 0.07;
    double moe_deployment = 0.25;
  } error;

  /// The times to launch a kernel that a chip may have until it is measured.
  Seconds least_launch{0.05e-6};
  Seconds most_launch{3e-6};
  /// By how much chips on sale get faster for the same money each year.
  double market_gain = 0.3;
  Watts small_chip{50};

  /// The share of a usual board, host and network port that a chip of this rating needs.
  double share_for(Watts tdp) const { return std::min(1.0, tdp / small_chip); }
};

Keys process_keys(Process& process);
Keys memory_keys(MemoryDevice& memory);
Keys technology_keys(Technology& technology);

/// The values of one file, with the settings behind them, which carry their sources and uncertainty ranges.
template <class Figures>
struct Sourced : Figures {
  std::shared_ptr<const Settings> settings;
};

/// A thread-safe cache of parsed process, memory and technology files. A sweep needs the same few for every
/// design, and parsing them takes longer than costing the design.
class MaterialFiles {
 public:
  template <class Figures>
  Sourced<Figures> load(CatalogueKind kind, const Reference& reference, Keys (*declare)(Figures&));

 private:
  /// Keyed by the file's name and text.
  template <class Figures>
  using Parsed = std::map<std::pair<std::string, std::string>, Sourced<Figures>>;

  std::mutex guard_;
  std::tuple<Parsed<Process>, Parsed<MemoryDevice>, Parsed<Technology>> parsed_;
};

/// The process, memory and technology data that a chip refers to.
struct Materials {
  Materials(const Chip& chip, MaterialFiles& files);
  /// The materials of the anchor chip from which `design` derives. The anchor shares the design's changed
  /// assumptions: its technology file, and different prices for the same process or memory.
  Materials(const Chip& anchor, const Materials& design, MaterialFiles& files);

  Sourced<Process> process;
  /// Both are blank for a chip that lacks them.
  Sourced<MemoryDevice> memory;
  Sourced<MemoryDevice> far;
  Sourced<Technology> technology;
};

}  // namespace tcosim::hardware
