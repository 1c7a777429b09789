#include "tcosim/study/sweep/timing.hpp"

#include <algorithm>

#include "tcosim/hardware/chip/chip_copy.hpp"
#include "tcosim/support/base/packet.hpp"

namespace tcosim::study {
namespace {

/// The others reach a trial only through the machine's energies and the software's share, if at all.
bool reaches_trial(std::string_view path) {
  constexpr auto others = std::to_array<std::string_view>(
      {"name", "about", "process", "technology", "dram.type", "dram.stacks", "price", "rent", "volume", "nre",
       "die_area", "dies", "spare_cores", "host.price", "host.power", "maturity.", "calibrated."});
  return std::ranges::none_of(others, [&](std::string_view other) { return path.starts_with(other); });
}

void put_keys(const Keys& keys, bool (*counts)(std::string_view path), Packet& packet) {
  for (const Key& key : keys.all()) {
    if (!counts(key.path)) continue;
    double* const* real = std::get_if<double*>(&key.target);
    real != nullptr ? packet.put(**real) : packet.put(key.value());
  }
}

/// Hands `visit` all that is stored of a performance, to be written or read.
template <class Done, class Visit>
void visit_fields(Done& done, Visit visit) {
  std::size_t pools = done.pools.size();
  visit(done.perf, done.weight, done.headroom, done.bottleneck, done.plan, done.batch, done.ttft, done.tpot,
        done.latency, done.response, pools);
  if constexpr (!std::is_const_v<Done>) done.pools.resize(std::min<std::size_t>(pools, 2));
  for (auto& pool : done.pools)
    visit(pool.count, pool.mean_power, pool.peak_power, pool.idle_power, pool.time_shares, pool.is_covered,
          pool.runs_libraries);
}

Performance unpack_performance(Packet& packet, const workload::Job& job,
                               const hardware::ChipDescription& design) {
  Performance done;
  visit_fields(done, [&](auto&... fields) { packet.get_all(fields...); });
  done.plan = replace_all(done.plan, unnamed, design.chip.name);
  for (Performance::Chips& pool : done.pools) {
    const auto& other = &pool == &done.pools.back() ? job.decode_chip : job.prefill_chip;
    pool.other = other ? &*other : nullptr;
    pool.trust = trust_in(job, other ? *other : design, pool.is_covered);
  }
  return done;
}

}  // namespace

Digest timing_key(const Study& study, const hardware::Silicon& silicon, const ChipCost& chip_cost) {
  const auto& [chip, energy, idle_power, tdp, voltage, share] = silicon.machine;
  Packet packet{std::string(model_version())};
  packet.put_all(study.work, energy, idle_power, tdp, voltage);
  put_keys(hardware::ChipCopy(chip).keys(), reaches_trial, packet);
  for (const workload::Job& job : study.jobs) {
    packet.put(software_share(chip_cost, job.runs_libraries(chip)).first);
    // Whether another pool's chip can be owned depends on the site.
    if (job.prefill_chip || job.decode_chip) {
      const Datacenter& datacenter = study.costs.datacenter;
      packet.put_all(datacenter.cooling.air, datacenter.cooling.liquid, datacenter.rack_power);
    }
    if (!job.software) continue;
    // A rule may ask for any key.
    for (const engine::Routine& routine : job.software->routines) packet.put(routine.suits(chip));
    for (const engine::CollectiveMethod& method : job.software->collectives) packet.put(method.suits(chip));
  }
  return Digest::of(packet.bytes());
}

std::string pack_timing(const SimulationResult& measured) {
  Packet packet;
  const auto put = [&](const auto&... fields) { packet.put_all(fields...); };
  put(measured.reason, measured.obstacle, measured.whole.size(), measured.parts.size());
  for (const Performance& done : measured.whole) visit_fields(done, put);
  for (const std::optional<Performance>& part : measured.parts) {
    put(part.has_value());
    if (part) visit_fields(*part, put);
  }
  return std::move(packet.bytes());
}

SimulationResult unpack_timing(std::string bytes, const Study& study,
                               const hardware::ChipDescription& design) {
  Packet packet(std::move(bytes));
  SimulationResult measured;
  std::size_t wholes = 0;
  std::size_t parts = 0;
  packet.get_all(measured.reason, measured.obstacle, wholes, parts);
  measured.reason = replace_all(measured.reason, unnamed, design.chip.name);
  for (std::size_t job = 0; job < wholes; ++job)
    measured.whole.push_back(unpack_performance(packet, study.jobs.at(job), design));
  for (std::size_t job = 0; job < parts; ++job) {
    bool is_done = false;
    packet.get(is_done);
    measured.parts.push_back(is_done ? std::optional(unpack_performance(packet, study.jobs.at(job), design))
                                     : std::nullopt);
  }
  return measured;
}

}  // namespace tcosim::study
