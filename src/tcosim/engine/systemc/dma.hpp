#pragma once

#include <functional>
#include <map>

#include "tcosim/engine/systemc/memory.hpp"

namespace tcosim::engine {

/// One of a core's two paths to memory, with its queue. It takes transfers in the order in which they are
/// ready, and sends their requests as fast as the path is wide.
class DmaQueue : public sc_core::sc_module {
 public:
  struct Job {
    std::vector<Piece> pieces;
    LineRequest request;
    int instruction;
    /// What issuing the descriptors of a gather's rows takes. Their bytes move meanwhile.
    Ticks issue = 0;
    /// Called with the bytes of each burst; returns when they have passed through the scratchpad.
    std::function<Ticks(double)> touch;
    /// Called as soon as the transfer's end is known, with that time and with how long it held the path.
    std::function<void(Ticks, Ticks)> finish;
  };

  DmaQueue(const sc_core::sc_module_name& name, tlm::tlm_command command, double bytes_per_cycle,
           double setup_cycles, MemorySystem& memory, Resource& path);

  void push(Ticks ready, Job job);
  Ticks used() const { return path_.used(); }

 private:
  SC_HAS_PROCESS(DmaQueue);
  void send_burst();

  tlm_utils::multi_passthrough_initiator_socket<DmaQueue> socket_{"socket"};
  tlm::tlm_command command_;
  double ticks_per_byte_;
  Ticks setup_;
  MemorySystem& memory_;
  Resource& path_;
  sc_core::sc_event wake_;
  std::multimap<Ticks, Job> waiting_;
  std::optional<Job> current_;
  std::size_t sent_ = 0;
  Ticks started_ = 0;
  Ticks done_ = 0;
  Transaction transaction_;
};

}  // namespace tcosim::engine
