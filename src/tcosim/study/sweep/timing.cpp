#include "tcosim/study/sweep/timing.hpp"

#include <algorithm>

#include "tcosim/support/base/packet.hpp"

namespace tcosim::study {
namespace {

/// Serialises an architecture key by key. Its raw bytes would not do, since struct padding is arbitrary.
void put_architecture(const hardware::Architecture& architecture, Packet& packet) {
  hardware::Chip chip;
  static_cast<hardware::Architecture&>(chip) = architecture;
  for (const Keys keys = hardware::chip_keys(chip); const Key& key : keys.all()) {
    if (key.affects == Affects::Labels) continue;
    key.is_numeric() ? packet.put(key.numeric().get().value_or(-1)) : packet.put(key.value());
  }
}

/// Passes every stored field of a `Performance` to `visit`, for both packing and unpacking.
template <class Done, class Visit>
void visit_fields(Done& done, Visit visit) {
  std::size_t pools = done.pools.size();
  visit(done.perf, done.weight, done.headroom, done.bottleneck, done.batch, done.ttft, done.tpot,
        done.latency, done.response, done.strain, done.is_replayed, done.dtype, done.format, done.run_chips,
        done.checkpoint, pools);
  if constexpr (!std::is_const_v<Done>) done.pools.resize(std::min<std::size_t>(pools, 2));
  for (auto& pool : done.pools) {
    bool has_plan = pool.plan.has_value();
    workload::Mesh plan = pool.plan.value_or(workload::Mesh{});
    bool has_share = pool.simulated_share.has_value();
    double share = pool.simulated_share.value_or(0);
    visit(pool.role, has_plan, plan, pool.count, pool.mean_power, pool.peak_power, pool.static_power,
          pool.time_shares, pool.is_covered, has_share, share, pool.kernel_share, pool.least_share,
          pool.launches_per_second, pool.chunk_tokens);
    if constexpr (!std::is_const_v<Done>) {
      pool.plan = has_plan ? std::optional(plan) : std::nullopt;
      pool.simulated_share = has_share ? std::optional(share) : std::nullopt;
    }
  }
}

Performance unpack_performance(Packet& packet, const workload::Job& job,
                               const hardware::ChipDescription& design) {
  Performance done;
  visit_fields(done, [&](auto&... fields) { packet.get_all(fields...); });

  for (Performance::Chips& pool : done.pools) {
    const auto& other = &pool == &done.pools.back() ? job.decode_chip : job.prefill_chip;
    pool.other = other ? &*other : nullptr;
    pool.trust = trust_in(other ? *other : design, pool.is_covered, done.dtype);
  }
  done.plan = describe_plan(done, design);
  done.has_experts = job.model.transformer && job.model.transformer->experts() > 0;
  done.novelty = novelty_of(job);
  return done;
}

}  // namespace

Digest timing_key(const Study& study, const hardware::Silicon& silicon, const ChipCost& chip_cost) {
  const auto& [chip, energy, static_power, idle_power, tdp, voltage] = silicon.machine;
  Packet packet{std::string(model_version())};
  packet.put_all(study.work, energy, static_power, idle_power, tdp, voltage);
  put_architecture(chip, packet);
  for (const workload::Job& job : study.jobs) {
    const engine::SuitedSoftware suited(job.software.get(), chip_cost.chip);
    packet.put(software_share(chip_cost, system::simulated_share(*job.software, chip_cost.chip)).first);
    // Whether a job's own prefill or decode chip is feasible depends on the site's cooling and rack power.
    if (job.prefill_chip || job.decode_chip) {
      const Datacenter& datacenter = study.costs.datacenter;
      packet.put_all(datacenter.cooling.air, datacenter.cooling.liquid, datacenter.rack_power);
    }

    // A software rule may test any key of the chip, so hash which rules match.
    for (const engine::Routine& routine : job.software->routines)
      packet.put(std::ranges::count(suited.routines, &routine));
    for (const engine::CollectiveMethod& method : job.software->collectives)
      packet.put(std::ranges::count(suited.collectives, &method));
    for (const engine::ServerRule& rule : job.software->servers)
      packet.put(std::ranges::count(suited.servers, &rule));
  }
  return Digest::of(packet.bytes());
}

Digest trial_key(const Digest& key, const Trial& trial, double kernel_speed) {
  Packet packet;
  packet.put_all(key, trial.scrutiny, kernel_speed);
  for (const std::int64_t chips : trial.chips) packet.put(chips);
  return Digest::of(packet.bytes());
}

Digest named_key(const Digest& key, const std::string& chip_name) {
  Packet packet;
  packet.put_all(key, chip_name);
  return Digest::of(packet.bytes());
}

std::string pack_timing(const SimulationResult& simulated) {
  Packet packet;
  const auto put = [&](const auto&... fields) { packet.put_all(fields...); };
  const Infeasible why = simulated.infeasible.value_or(Infeasible{});
  put(why.reason, why.obstacle, simulated.named_as, simulated.whole.size(), simulated.parts.size());
  for (const Performance& done : simulated.whole) visit_fields(done, put);
  for (const std::optional<Performance>& part : simulated.parts) {
    put(part.has_value());
    if (part) visit_fields(*part, put);
  }
  return std::move(packet.bytes());
}

SimulationResult unpack_timing(std::string bytes, const Study& study,
                               const hardware::ChipDescription& design) {
  Packet packet(std::move(bytes));
  SimulationResult simulated;
  std::size_t wholes = 0;
  std::size_t parts = 0;
  Infeasible why{};
  packet.get_all(why.reason, why.obstacle, simulated.named_as, wholes, parts);
  if (!why.reason.empty()) simulated.infeasible = std::move(why);
  for (std::size_t job = 0; job < wholes; ++job)
    simulated.whole.push_back(unpack_performance(packet, study.jobs.at(job), design));
  for (std::size_t job = 0; job < parts; ++job) {
    bool is_done = false;
    packet.get(is_done);
    simulated.parts.push_back(is_done ? std::optional(unpack_performance(packet, study.jobs.at(job), design))
                                      : std::nullopt);
  }
  return simulated;
}

}  // namespace tcosim::study
