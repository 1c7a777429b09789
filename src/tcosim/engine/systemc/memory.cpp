#include "tcosim/engine/systemc/memory.hpp"

#include <fmt/format.h>

namespace tcosim::engine {
namespace {

const LineRequest& request_of(const tlm::tlm_generic_payload& payload) {
  return *payload.get_extension<LineRequest>();
}

void answer(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay, Ticks time) {
  delay = span_of(std::max<Ticks>(0, time - now()));
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

Ticks ticks_for(std::uint64_t bytes, double ticks_per_byte) {
  return static_cast<Ticks>(std::rint(static_cast<double>(bytes) * ticks_per_byte));
}

}  // namespace

Network::Network(const sc_core::sc_module_name& name, const MemoryMap& map, Route route, Ticks latency)
    : sc_module(name), map_(map), route_(route), latency_(latency) {
  from.register_b_transport(this, &Network::transport);
}

void Network::transport(int /*source*/, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  to[static_cast<int>((map_.*route_)(payload.get_address() / map_.line_bytes))]->b_transport(payload, delay);
  delay += span_of(latency_);
}

CacheSlice::CacheSlice(const sc_core::sc_module_name& name, MemoryContext& context, std::size_t number)
    : sc_module(name),
      context_(context),
      port_(context.tracer.add("on-chip memory", fmt::format("slice {}", number))) {
  const hardware::OnChipMemory& shared = context.chip.memory.on_chip();
  const auto slices = static_cast<double>(context.map.slices);
  // This engine has one level of cache. With caches on the dies, it has their bandwidth and the shared one's
  // size.
  const hardware::MemorySystem& memory = context.chip.memory;
  const double width =
      memory.has_die_cache() ? memory.die_cache().bytes_per_cycle_per_core : shared.bytes_per_cycle_per_core;
  ticks_per_byte_ = ticks_per_cycle * slices / (width * shared.efficiency * context.chip.compute.cores);
  latency_ = ticks_of(shared.latency_cycles);
  const double lines = std::max(1.0, shared.size.value * shared.usable / context.map.line_bytes / slices);
  sets_ = std::max<std::size_t>(1, std::llround(lines / shared.ways));
  ways_ = std::max<std::size_t>(1, std::llround(lines / sets_));
  lines_.resize(sets_ * ways_);
  from.register_b_transport(this, &CacheSlice::transport);
}

void CacheSlice::warm(std::uint64_t line, bool is_dirty) {
  Line& held = find(line, false);
  held.valid = context_.map.all_sectors();
  held.dirty = is_dirty ? held.valid : 0;
}

CacheSlice::Line& CacheSlice::find(std::uint64_t line, bool writes_back) {
  // Consecutive lines take consecutive sets, from a hashed start in each round of the sets.
  const std::uint64_t own = line / context_.map.slices;
  Line* const set = &lines_[(own + scatter(own / sets_)) % sets_ * ways_];
  Line* place = std::ranges::find(set, set + ways_ - 1, line, &Line::tag);
  Line found = *place;
  if (found.tag != line) {
    if (writes_back && found.dirty != 0) to_dram(tlm::TLM_WRITE_COMMAND, found.tag, found.dirty, 1);
    found = {line};
  }
  std::move_backward(set, place, place + 1);
  return *set = found;
}

Ticks CacheSlice::to_dram(tlm::tlm_command command, std::uint64_t line, std::uint32_t sectors, double waste) {
  onward_.request.sectors = sectors;
  onward_.request.waste = waste;
  return onward_.send(to[0], command, line * context_.map.line_bytes);
}

Ticks CacheSlice::through_port(std::uint32_t sectors) {
  return sectors == 0 ? now() : port_.take(now(), ticks_for(context_.map.bytes_in(sectors), ticks_per_byte_));
}

Ticks CacheSlice::read(Line& line, const LineRequest& request) {
  const std::uint32_t missing = request.sectors & ~line.valid;
  context_.counts.hits += missing == 0 ? 1 : 0;
  if (missing != 0)
    line.filled = std::max(line.filled, to_dram(tlm::TLM_READ_COMMAND, line.tag, missing, request.waste));
  line.valid |= missing;
  if (request.sharers > 1 && line.sharers_left > 0 && line.offered == request.sectors &&
      now() <= line.open_until) {
    --line.sharers_left;
    return std::max(now(), line.open_until - latency_);
  }
  const bool is_cache = context_.chip.memory.on_chip().kind == hardware::OnChipKind::Cache;
  const Ticks done = std::max(line.filled, through_port(request.sectors & ~(is_cache ? 0 : missing)));
  line.open_until = done + latency_;
  line.offered = request.sectors;
  line.sharers_left = request.sharers - 1;
  return done;
}

Ticks CacheSlice::write(Line& line, const LineRequest& request) {
  line.valid |= request.sectors;
  if (request.is_write_back) {
    line.dirty |= request.sectors;
    return through_port(request.sectors);
  }
  const Ticks taken = to_dram(tlm::TLM_WRITE_COMMAND, line.tag, request.sectors, request.waste);
  return context_.chip.memory.on_chip().kind == hardware::OnChipKind::Cache
             ? std::max(taken, through_port(request.sectors))
             : taken;
}

void CacheSlice::transport(int /*source*/, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const LineRequest& request = request_of(payload);
  context_.counts.requests += payload.is_read() ? 1 : 0;
  if (request.is_resident) {
    context_.counts.hits += payload.is_read() ? 1 : 0;
    return answer(payload, delay, through_port(request.sectors));
  }
  Line& line = find(payload.get_address() / context_.map.line_bytes);
  answer(payload, delay, payload.is_read() ? read(line, request) : write(line, request));
}

DramChannel::DramChannel(const sc_core::sc_module_name& name, MemoryContext& context, std::size_t number,
                         Ticks latency)
    : sc_module(name),
      context_(context),
      bus_(context.tracer.add("DRAM", fmt::format("channel {}", number))),
      latency_(latency),
      row_cycle_(ticks_of(context.chip.memory.dram().row_cycle * context.clock)),
      banks_(context.chip.memory.dram().banks),
      places_(context.chip.memory.dram().queue) {
  const hardware::Dram& dram = context.chip.memory.dram();
  ticks_per_byte_ = ticks_per_cycle * context.map.channels /
                    (dram.bandwidth * dram.efficiency * context.code.dram / context.clock).value;
  from.register_b_transport(this, &DramChannel::transport);
}

Ticks DramChannel::open(std::uint64_t row, Ticks entry) {
  std::vector<Opening>& bank = banks_[(row + scatter(row / banks_.size())) % banks_.size()];
  while (bank.size() > 1 && bank[1].time <= entry) bank.erase(bank.begin());
  if (const auto known = std::ranges::find(bank, row, &Opening::row); known != bank.end()) {
    ++context_.counts.row_hits;
    return known->time;
  }
  bank.push_back({row, bank.empty() ? entry : std::max(entry, bank.back().time + row_cycle_)});
  return bank.back().time;
}

void DramChannel::transport(int /*source*/, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const LineRequest& request = request_of(payload);
  const MemoryMap& map = context_.map;
  const std::uint64_t bytes = map.bytes_in(request.sectors);
  ++context_.counts.dram_requests;
  context_.counts.dram_bytes += static_cast<double>(bytes);
  const Ticks entry = std::max(now(), places_[next_place_]);
  const Ticks burst = ticks_for(bytes, ticks_per_byte_ * request.waste);
  // The bus serves others while a bank opens a row. The stated latency includes one opening.
  const Ticks done = std::max(bus_.take(entry, burst),
                              open(map.row_of(payload.get_address() / map.line_bytes), entry) + burst);
  // The queue's entries are freed in order.
  places_[next_place_] = drained_ = std::max(drained_, done);
  next_place_ = (next_place_ + 1) % places_.size();
  const bool is_posted = payload.is_write() && context_.chip.memory.on_chip().size.value > 0 &&
                         context_.chip.memory.on_chip().kind == hardware::OnChipKind::Cache;
  answer(payload, delay, is_posted ? entry : done + latency_);
}

MemorySystem::MemorySystem(const hardware::Architecture& chip, Hertz clock, const kernel::CodeQuality& code,
                           Tracer& tracer)
    : context_{chip, clock, code, MemoryMap(chip), tracer} {
  const bool has_cache = chip.memory.on_chip().size.value > 0;
  const Ticks to_dram = ticks_of(chip.memory.dram().latency * clock);
  const Ticks on_chip = has_cache ? ticks_of(chip.memory.on_chip().latency_cycles) : 0;
  least_latency_ = has_cache ? on_chip : to_dram;
  network_ = std::make_unique<Network>("network", map(),
                                       has_cache ? &MemoryMap::slice_of : &MemoryMap::channel_of, on_chip);
  if (has_cache) controller_ = std::make_unique<Network>("controller", map(), &MemoryMap::channel_of, 0);
  for (std::size_t i = 0; has_cache && i < map().slices; ++i) {
    CacheSlice& slice =
        *slices_.emplace_back(std::make_unique<CacheSlice>(fmt::format("slice_{}", i).c_str(), context_, i));
    network_->to.bind(slice.from);
    slice.to.bind(controller_->from);
  }
  for (std::size_t i = 0; i < map().channels; ++i) {
    channels_.push_back(std::make_unique<DramChannel>(fmt::format("channel_{}", i).c_str(), context_, i,
                                                      std::max<Ticks>(0, to_dram - on_chip)));
    (has_cache ? controller_ : network_)->to.bind(channels_.back()->from);
  }
}

Ticks MemorySystem::drained() const {
  Ticks last = 0;
  for (const auto& channel : channels_) last = std::max(last, channel->drained());
  return last;
}

double MemorySystem::busy_cycles() const {
  Ticks all = 0;
  for (const auto& channel : channels_) all += channel->used();
  return cycles_of(all) / static_cast<double>(channels_.size());
}

}  // namespace tcosim::engine
