#include "tcosim/study/tco/tco_model.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim::study {
namespace {

void add_material_inputs(hardware::Materials& materials, std::vector<UncertainInput>& inputs) {
  add_inputs(hardware::process_keys(materials.process), *materials.process.settings, inputs);
  add_inputs(hardware::memory_keys(materials.memory), *materials.memory.settings, inputs);
  add_inputs(hardware::technology_keys(materials.technology), *materials.technology.settings, inputs);
}

}  // namespace

TcoModel::TcoModel(CostAssumptions costs, const hardware::ChipDescription& design,
                   std::span<const Performance> jobs)
    : costs_(std::move(costs)), jobs_(jobs) {
  holding_for(design);
  for (const Performance& job : jobs) {
    Service service{.weight = jobs.size() > 1 ? job.weight : 1};
    for (const Performance::Chips& pool : job.pools) {
      const std::size_t holding = holding_for(pool.other == nullptr ? design : *pool.other);
      service.pools.push_back({holding, pool.count});
      uses_.push_back({&pool, services_.size(), holding,
                       software_share(holdings_[holding].chip_cost, pool.runs_libraries).first});
    }
    services_.push_back(std::move(service));
  }
  stocks_.resize(holdings_.size());
}

std::size_t TcoModel::holding_for(const hardware::ChipDescription& description) {
  // Equal chips share a holding even under different names, so that their NRE is paid once.
  const auto found = std::ranges::find_if(holdings_, [&](const ChipHolding& holding) {
    return holding.description == &description ||
           hardware::agree(holding.description->chip, description.chip,
                           [](Affects affects) { return affects != Affects::Labels; });
  });
  if (found != holdings_.end()) return found - holdings_.begin();
  ChipHolding& holding = holdings_.emplace_back(ChipHolding{&description, ChipCost(description)});
  holding.simulated_tdp = holding.chip_cost.tdp();
  return holdings_.size() - 1;
}

Score TcoModel::evaluate() {
  Score score;
  for (std::size_t i = 0; i < stocks_.size(); ++i) {
    const ChipCost& chip_cost = holdings_[i].chip_cost;
    stocks_[i] = {chip_cost.system_tdp(), static_cast<double>(chip_cost.chip.network.chips_per_host),
                  chip_cost.chip.commercial.payment() == hardware::Payment::Rented};
    holdings_[i].working = 0;
    holdings_[i].power = {};
  }
  for (Service& service : services_) service.mean = service.least = 0;
  for (Use& use : uses_) age(use, score);
  score.fleet = size_fleet(costs_.demand, costs_.datacenter, services_, stocks_);

  const double each = 1 / score.fleet.replicas;
  score.perf = score.fleet.delivered * each;
  score.capacity = score.fleet.capacity * each;
  EnumArray<engine::Bottleneck, double> bottlenecks;
  for (const Use& use : uses_) {
    const Service& service = services_[use.job];
    const double chips = use.chips->count * service.replicas;
    holdings_[use.holding].working += chips * service.utilisation;
    holdings_[use.holding].power += use.power * (chips * service.utilisation);
    bottlenecks[jobs_[use.job].bottleneck] += chips;
    score.chips += use.chips->count * (service.replicas * each);
  }
  score.bottleneck = bottlenecks.largest();
  for (std::size_t i = 0; i < stocks_.size(); ++i)
    if (stocks_[i].owned > 0) add_costs(i, score);
  return score;
}

/// Converts a pool's simulated speed and power into means over its life.
void TcoModel::age(Use& use, Score& score) {
  const ChipHolding& holding = holdings_[use.holding];
  const Performance& job = jobs_[use.job];
  const Performance::Chips& pool = *use.chips;
  const double years = years_of(costs_.demand, costs_.datacenter);
  const SoftwareShare share = software_share(holding.chip_cost, pool.runs_libraries);
  const Speed speed = speed_over(years, holding.chip_cost, share, costs_.timeline);
  double slowdown = 1;
  for (const BottleneckGroup limiter : values_of<BottleneckGroup>())
    slowdown += pool.time_shares[limiter] * (use.inherited_error[limiter] * use.added_error[limiter] - 1);
  const double scale = 1 / (use.simulated_share * slowdown);

  Service& service = services_[use.job];
  // As one pool's software matures, chips move to the other, so their speeds add as a harmonic mean.
  double chips = 0;
  for (const Service::Pool& each : service.pools) chips += each.chips;
  const auto add = [&](double& rate, double own) {
    rate = 1 / ((rate > 0 ? 1 / rate : 0) + pool.count / chips / own);
  };
  add(service.mean, job.perf * (speed.mean * scale));
  add(service.least, job.perf * (speed.least * scale));
  // Faster software spends the same dynamic energy on each token, and less idle energy.
  const Watts power = pool.static_power + (pool.mean_power - pool.static_power) * (speed.software * scale);
  use.power = std::clamp(power, Watts{}, std::max(holding.simulated_tdp, pool.mean_power)) *
              (holding.chip_cost.tdp() / holding.simulated_tdp);
  if (use.holding != 0) return;
  score.first_share = share.first;
  score.mean_share = speed.software;
}

Usage TcoModel::usage_of(std::size_t holding) const {
  const ChipCost& chip_cost = holdings_[holding].chip_cost;
  const double working = holdings_[holding].working;
  const double owned = stocks_[holding].owned;
  Usage usage{holdings_[holding].power / working, working / owned,
              static_cast<double>(chip_cost.chip.commercial.volume.value_or(0)),
              costs_.timeline.respins(chip_cost)};
  if (costs_.demand.sizes_a_fleet())
    usage.volume = std::max(owned, chip_cost.has_own_volume ? usage.volume : 0);
  if (holding == 0 && pinned_volume_) usage.volume = *pinned_volume_;
  return usage;
}

void TcoModel::add_costs(std::size_t holding, Score& score) const {
  const ChipCost& chip_cost = holdings_[holding].chip_cost;
  const Usage usage = usage_of(holding);
  const Ownership own = cost_to_own(chip_cost, costs_.datacenter, usage);
  const double chips = stocks_[holding].owned / score.fleet.replicas;
  score.capex += own.capex * chips;
  score.yearly_opex += own.yearly_opex * chips;
  score.tco += own.tco * chips;
  score.system_tdp += own.system_tdp * chips;
  score.embodied_carbon += own.embodied_carbon * chips;
  score.operating_carbon += own.operating_carbon * chips;
  if (score.tdp.value > 0) return;
  score.payment = chip_cost.chip.commercial.payment();
  score.is_new = chip_cost.is_new();
  score.die_area = own.build.die_area;
  score.tdp = own.tdp;
  score.mean_power = usage.working_power;
  score.volume = usage.volume;
}

CostLines TcoModel::lines() {
  const double replicas = evaluate().fleet.replicas;
  CostLines lines;
  for (std::size_t i = 0; i < stocks_.size(); ++i) {
    if (stocks_[i].owned == 0) continue;
    const Ownership own = cost_to_own(holdings_[i].chip_cost, costs_.datacenter, usage_of(i));
    const double chips = stocks_[i].owned / replicas;
    for (const CapexLine line : values_of<CapexLine>()) lines.capex[line] += own.capex_lines[line] * chips;
    for (const OpexLine line : values_of<OpexLine>()) lines.yearly[line] += own.opex_lines[line] * chips;
    lines.die += own.build.die * chips;
    lines.memory += own.build.memory * chips;
    lines.packaging += (own.build.package + own.build.scrap + own.build.test) * chips;
  }
  const Speed speed = speed_over(years_of(costs_.demand, costs_.datacenter), design(),
                                 software_share(design(), jobs_[0].own().runs_libraries), costs_.timeline);
  lines.ageing = speed.mean / speed.software;
  return lines;
}

std::vector<UncertainInput> TcoModel::inputs() {
  std::vector<UncertainInput> inputs;
  auto& [datacenter, timeline, demand] = costs_;
  add_inputs(datacenter_keys(datacenter), datacenter.settings, inputs);
  add_inputs(project_timeline_keys(timeline), timeline.settings, inputs);
  add_inputs(demand_keys(demand), demand.settings, inputs);
  if (double& chance = timeline.respin.chance; chance > 0)
    inputs.push_back({"a respin", number_in(chance), 0, chance, 1, "no", "yes", true});
  for (ChipHolding& holding : holdings_) {
    ChipCost& chip_cost = holding.chip_cost;
    add_inputs(hardware::chip_keys(chip_cost.chip), holding.description->settings, inputs);
    add_material_inputs(chip_cost.parts.materials, inputs);
    if (chip_cost.priced_parts) add_material_inputs(chip_cost.priced_parts->materials, inputs);
  }
  for (Use& use : uses_) add_time_inputs(use, inputs);
  return inputs;
}

void TcoModel::add_time_inputs(Use& use, std::vector<UncertainInput>& inputs) const {
  using enum hardware::Trust::Level;
  const ChipHolding& holding = holdings_[use.holding];
  const hardware::Trust& trust = use.chips->trust;
  const std::string& root = holding.description->lineage.front();
  const auto& mean = holding.chip_cost.technology().error.time;
  const auto add = [&](EnumArray<BottleneckGroup, double>& errors, double mean_error,
                       const std::string& chips) {
    // A triangular deviate's mean magnitude is 1/3, so the range is three times the mean error.
    const double worst = 1 + 3 * mean_error;
    for (const BottleneckGroup limiter : values_of<BottleneckGroup>())
      inputs.push_back({fmt::format("time for {} on {}", name_of(limiter), chips), number_in(errors[limiter]),
                        1 / worst, 1, worst, fmt::format("{:.2f}x", 1 / worst),
                        fmt::format("{:.2f}x", worst)});
  };
  if (trust.level == Datasheet) return add(use.inherited_error, mean[Datasheet], root + " and its kin");
  add(use.inherited_error, mean[Calibrated], trust.relative + " and its kin");
  if (trust.distance == 1) return;
  // The error for derived chips was measured at distances of 2x or more, so nearer chips get less of it.
  const double further = std::sqrt(std::max(0.0, std::pow(mean[Derived], 2) - std::pow(mean[Calibrated], 2)));
  add(use.added_error, further * std::min(1.0, std::log2(trust.distance)),
      root == trust.relative ? "variants of " + root : root + " and its variants");
}

}  // namespace tcosim::study
