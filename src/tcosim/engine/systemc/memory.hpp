#pragma once

#include <memory>
#include <tlm>

#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>

#include "tcosim/engine/systemc/clock.hpp"
#include "tcosim/engine/systemc/memory_map.hpp"
#include "tcosim/engine/systemc/tracer.hpp"

// The path from the cores to DRAM. A request is one line's sectors. Each module reserves what the request
// needs, and adds to its delay; requests come in the order of time, so reserving is queueing.

namespace tcosim::engine {

/// What a transaction carries beside its line's address.
struct LineRequest : tlm::tlm_extension<LineRequest> {
  std::uint32_t sectors = 0;
  /// Whether its tensor lives on chip; and whether writes go to DRAM only on eviction.
  bool is_resident = false;
  bool is_write_back = false;
  /// The cores that one multicast read may serve.
  int sharers = 1;
  /// The factor by which short runs lengthen its time on DRAM's bus.
  double waste = 1;

  tlm::tlm_extension_base* clone() const override { return new LineRequest(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const LineRequest&>(other);
  }
};

/// A payload with its request. No data travels.
class Transaction : public tlm::tlm_generic_payload {
 public:
  Transaction() { set_extension(&request); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() override { clear_extension(&request); }

  /// Sends it now, and returns when it is answered.
  template <class Port>
  Ticks send(Port* port, tlm::tlm_command command, std::uint64_t address) {
    set_command(command);
    set_address(address);
    sc_core::sc_time delay;
    port->b_transport(*this, delay);
    return now() + ticks_in(delay);
  }

  LineRequest request;
};

/// What the modules of the path share.
struct MemoryContext {
  const hardware::Architecture& chip;
  Hertz clock;
  const kernel::CodeQuality& code;
  MemoryMap map;
  Tracer& tracer;
  MemoryCounts counts;
};

/// Sends each request to the target that owns its address.
class Network : public sc_core::sc_module {
 public:
  using Route = std::uint64_t (MemoryMap::*)(std::uint64_t) const;
  Network(const sc_core::sc_module_name& name, const MemoryMap& map, Route route, Ticks latency);

  tlm_utils::multi_passthrough_target_socket<Network> from{"from"};
  tlm_utils::multi_passthrough_initiator_socket<Network> to{"to"};

 private:
  void transport(int source, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);

  const MemoryMap& map_;
  Route route_;
  Ticks latency_;
};

/// A set-associative slice of the cache, with sectors and LRU replacement. Common memory uses the same model,
/// but its misses bypass the port.
class CacheSlice : public sc_core::sc_module {
 public:
  CacheSlice(const sc_core::sc_module_name& name, MemoryContext& context, std::size_t number);

  /// Preloads a line, as an earlier kernel left it.
  void warm(std::uint64_t line, bool is_dirty);

  tlm_utils::multi_passthrough_target_socket<CacheSlice> from{"from"};
  tlm_utils::multi_passthrough_initiator_socket<CacheSlice> to{"to"};

 private:
  struct Line {
    std::uint64_t tag = ~std::uint64_t{0};
    /// When its latest fill arrives.
    Ticks filled = 0;
    /// Multicast: until when cores can join its latest read, that read's sectors, and how many more can.
    Ticks open_until = 0;
    std::uint32_t offered = 0;
    int sharers_left = 0;
    std::uint32_t valid = 0;
    std::uint32_t dirty = 0;
  };

  void transport(int source, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  /// Looks a line up and makes it the most recently used of its set, evicting another if need be.
  Line& find(std::uint64_t line, bool writes_back = true);
  Ticks read(Line& line, const LineRequest& request);
  Ticks write(Line& line, const LineRequest& request);
  Ticks to_dram(tlm::tlm_command command, std::uint64_t line, std::uint32_t sectors, double waste);
  Ticks through_port(std::uint32_t sectors);

  MemoryContext& context_;
  Resource& port_;
  double ticks_per_byte_;
  Ticks latency_;
  std::size_t ways_;
  std::size_t sets_;
  std::vector<Line> lines_;
  Transaction onward_;
};

/// A bus and its banks, behind an FR-FCFS queue: a request for a row that is open, or that an earlier request
/// will open, goes ahead of those that need another.
class DramChannel : public sc_core::sc_module {
 public:
  DramChannel(const sc_core::sc_module_name& name, MemoryContext& context, std::size_t number, Ticks latency);

  /// When all the requests that it has accepted are done.
  Ticks drained() const { return drained_; }
  Ticks used() const { return bus_.used(); }

  tlm_utils::multi_passthrough_target_socket<DramChannel> from{"from"};

 private:
  struct Opening {
    std::uint64_t row;
    Ticks time;
  };

  void transport(int source, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  /// When the row is open, for a request that enters the queue at `entry`.
  Ticks open(std::uint64_t row, Ticks entry);

  MemoryContext& context_;
  Resource& bus_;
  double ticks_per_byte_;
  Ticks latency_;
  Ticks row_cycle_;
  /// For each bank, its open row and those that it will open.
  std::vector<std::vector<Opening>> banks_;
  /// When each place in the queue falls free.
  std::vector<Ticks> places_;
  std::size_t next_place_ = 0;
  Ticks drained_ = 0;
};

/// The network, the slices and the channels, joined.
class MemorySystem {
 public:
  MemorySystem(const hardware::Architecture& chip, Hertz clock, const kernel::CodeQuality& code,
               Tracer& tracer);

  Network& network() { return *network_; }
  const MemoryMap& map() const { return context_.map; }
  const MemoryCounts& counts() const { return context_.counts; }
  /// The least latency of any request.
  Ticks least_latency() const { return least_latency_; }
  void warm(std::uint64_t line, bool is_dirty) { slices_[map().slice_of(line)]->warm(line, is_dirty); }
  Ticks drained() const;
  /// The mean channel's busy cycles.
  double busy_cycles() const;

 private:
  MemoryContext context_;
  Ticks least_latency_;
  std::unique_ptr<Network> network_;
  std::vector<std::unique_ptr<CacheSlice>> slices_;
  std::unique_ptr<Network> controller_;
  std::vector<std::unique_ptr<DramChannel>> channels_;
};

}  // namespace tcosim::engine
