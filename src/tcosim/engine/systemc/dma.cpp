#include "tcosim/engine/systemc/dma.hpp"

namespace tcosim::engine {
namespace {

/// Requests that leave within so many cycles go out together.
constexpr double burst_cycles = 16;

}  // namespace

DmaQueue::DmaQueue(const sc_core::sc_module_name& name, tlm::tlm_command command, double bytes_per_cycle,
                   double setup_cycles, MemorySystem& memory, Resource& path)
    : sc_module(name),
      command_(command),
      ticks_per_byte_(ticks_per_cycle / bytes_per_cycle),
      setup_(ticks_of(setup_cycles)),
      memory_(memory),
      path_(path) {
  socket_.bind(memory.network().from);
  SC_METHOD(send_burst);
  sensitive << wake_;
  dont_initialize();
}

void DmaQueue::push(Ticks ready, Job job) {
  waiting_.emplace(ready, std::move(job));
  notify_at(wake_, std::max(ready, path_.free()));
}

void DmaQueue::send_burst() {
  const Ticks start = now();
  if (!current_ && !waiting_.empty() && waiting_.begin()->first <= start && path_.free() <= start) {
    current_ = std::move(waiting_.extract(waiting_.begin()).mapped());
    transaction_.request = current_->request;
    sent_ = 0;
    started_ = start;
    done_ = path_.take(start, setup_, current_->instruction);
  }
  if (current_ && path_.free() <= start) {
    const MemoryMap& map = memory_.map();
    double bytes = 0;
    const std::size_t first = sent_;
    for (; sent_ < current_->pieces.size() && bytes * ticks_per_byte_ < burst_cycles * ticks_per_cycle;
         ++sent_) {
      const auto [line, sectors] = current_->pieces[sent_];
      transaction_.request.sectors = sectors;
      done_ = std::max(done_, transaction_.send(socket_[0], command_, line * map.line_bytes));
      bytes += static_cast<double>(map.bytes_in(sectors));
    }
    const double issue = static_cast<double>(current_->issue) * (sent_ - first) /
                         std::max<std::size_t>(1, current_->pieces.size());
    const Ticks crossed =
        path_.take(start, std::llround(std::max(bytes * ticks_per_byte_, issue)), current_->instruction);
    if (bytes > 0)
      done_ = std::max(done_, std::max(crossed, current_->touch(bytes)) + memory_.least_latency());
    if (sent_ == current_->pieces.size()) {
      current_->finish(done_, crossed - started_);
      current_.reset();
    }
  }
  if (current_ || !waiting_.empty())
    notify_at(wake_, std::max(path_.free(), current_ ? 0 : waiting_.begin()->first));
}

}  // namespace tcosim::engine
