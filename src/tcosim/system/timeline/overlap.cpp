#include "tcosim/system/timeline/overlap.hpp"

#include <algorithm>

namespace tcosim::system {

double share_of_cores(const hardware::Architecture& chip, std::int64_t held_cores) {
  const auto cores = static_cast<double>(chip.compute.cores);
  return chip.compute.core.is_simt() ? std::min<double>(held_cores, cores / 2) / cores : 0;
}

engine::Load exposed_part(const engine::Load& transfer, const engine::Load& work, double share,
                          double cores_taken) {
  Timeline both;
  both.start(Resource::Link, transfer.as_wait(share));
  both.run(Resource::Compute, work.as_wait(1));
  const engine::Load& together = both.finish();
  engine::Load exposed = transfer;
  for (std::size_t i = 0; i < exposed.times.size(); ++i) {
    const Seconds hidden = transfer.times[i] * share - (together.times[i] - work.times[i]);
    exposed.times[i] = transfer.times[i] - hidden * (1 - cores_taken);
  }
  if (transfer.times[0].value > 0)
    for (Seconds& time : exposed.bottlenecks.values) time = time * (exposed.times[0] / transfer.times[0]);
  return exposed;
}

void hide_collectives(std::span<const Call> calls, double cores_taken) {
  using enum workload::Overlap::With;
  const Call* last_partner = nullptr;
  engine::Load room;
  for (const Call& call : calls) {
    const workload::Overlap& overlap = call.op->overlap;
    if (overlap.with == Nothing) continue;
    const std::ptrdiff_t step = overlap.with == Next ? 1 : -1;
    std::ptrdiff_t place = &call - calls.data();
    while (place >= 0 && place < std::ssize(calls) && calls[place].op->macs == 0) place += step;
    if (place < 0 || place == std::ssize(calls)) continue;
    const Call& partner = calls[place];
    if (std::exchange(last_partner, &partner) != &partner)
      room = partner.each->as_wait(partner.op->calls() / call.op->calls());
    const engine::Load whole = *call.each;
    *call.each = exposed_part(whole, room, overlap.share, cores_taken);
    // Collectives that share a partner take turns on the links.
    for (std::size_t i = 0; i < room.times.size(); ++i)
      room.times[i] = std::max(Seconds{}, room.times[i] - whole.times[i] * overlap.share);
  }
}

}  // namespace tcosim::system
