#include "tcosim/study/tco/tco_model.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/study/tco/goodput.hpp"

namespace tcosim::study {
namespace {

void add_material_inputs(hardware::Materials& materials, std::vector<UncertainInput>& inputs) {
  add_inputs(hardware::process_keys(materials.process), *materials.process.settings, inputs);
  add_inputs(hardware::memory_keys(materials.memory), *materials.memory.settings, inputs);
  add_inputs(hardware::memory_keys(materials.far), *materials.far.settings, inputs);
  add_inputs(hardware::technology_keys(materials.technology), *materials.technology.settings, inputs);
}

}  // namespace

TcoModel::TcoModel(CostAssumptions costs, const hardware::ChipDescription& design,
                   std::span<const Performance> jobs)
    : costs_(std::move(costs)), jobs_(jobs) {
  holding_for(design);
  for (const Performance& job : jobs) {
    Service service{.weight = jobs.size() > 1 ? job.weight : 1};
    responses_.emplace_back(job);
    for (const Performance::Chips& pool : job.pools) {
      const std::size_t holding = holding_for(pool.other == nullptr ? design : *pool.other);
      service.pools.push_back({holding, pool.count});
      uses_.push_back({&pool, services_.size(), holding, pool.count * job.perf_per_chip() / job.perf,
                       software_share(holdings_[holding].chip_cost, pool.simulated_share).first});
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
  holding.simulated_launch = description.chip.compute.launch;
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
  // Backwards, so that the score is left with the first job's software.
  std::span<Use> rest = uses_;
  for (std::size_t job = jobs_.size(); job-- > 0; rest = rest.first(rest.size() - jobs_[job].pools.size()))
    age(job, rest.last(jobs_[job].pools.size()), score);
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

double TcoModel::step_time(const Use& use, double quality) const {
  const Performance::Chips& pool = *use.chips;
  const ChipHolding& holding = holdings_[use.holding];
  const Seconds each_launch = holding.chip_cost.chip.compute.launch - holding.simulated_launch;
  return pool.step_time(quality / use.simulated_quality) * use.errors.slowdown(pool) +
         each_launch.value * pool.launches_per_second;
}

/// Converts a job's simulated speed and power into means over its life.
void TcoModel::age(std::size_t job, std::span<Use> uses, Score& score) {
  const double years = years_of(costs_.demand, costs_.datacenter);
  double rising = 0;
  // As one pool's software matures, chips move to the other, so the pools' times add by their share of the
  // chips.
  double chips_on_arrival = 0;
  double chips_in_practice = 0;
  for (Use& use : uses) {
    const ChipHolding& holding = holdings_[use.holding];
    const Performance::Chips& pool = *use.chips;
    use.software = software_share(holding.chip_cost, pool.simulated_share);
    if (use.holding == 0) {
      use.software.first *= software_factor_;
      use.software.ceiling *= software_factor_;
    }
    rising = std::max(rising, use.software.years_to_mature());
    chips_on_arrival += use.weight / costs_.timeline.speed_on_arrival(holding.chip_cost);
    chips_in_practice += use.weight / use.errors.throughput();

    // Faster software spends the same dynamic energy on each step, and less idle energy.
    const double quality = use.software.mean(years);
    const Watts power = pool.static_power + (pool.mean_power - pool.static_power) / step_time(use, quality);
    use.power = std::clamp(power, Watts{}, std::max(holding.simulated_tdp, pool.mean_power)) *
                (holding.chip_cost.tdp() / holding.simulated_tdp);
    if (use.holding != 0) continue;
    score.first_share = use.software.first * pool.simulated_share.value_or(1);
    score.mean_share = quality * pool.simulated_share.value_or(1);
  }
  const auto speed_at = [&](double age) {
    double time = 0;
    for (const Use& use : uses) time += use.weight * step_time(use, use.software.at(age));
    return responses_[job](1 / time);
  };
  // A reference keeps std::function from allocating.
  const double growth = costs_.timeline.workload_growth;
  const Speed speed = speed_over(years, rising, growth, std::cref(speed_at));
  const Performance& done = jobs_[job];
  score.goodput =
      done.run_chips > 0 ? goodput_of(costs_.datacenter.failures, done.run_chips, done.checkpoint).share : 1;
  const double scale = done.perf * score.goodput / (chips_on_arrival * chips_in_practice);
  services_[job].mean = speed.mean * scale;
  services_[job].least = speed.least * scale;
  services_[job].kept = speed.kept;
  score.maturing = growth == 0 ? speed.mean : speed_over(years, rising, 0, std::cref(speed_at)).mean;
  score.ageing = speed.mean / score.maturing / chips_on_arrival;
}

double TcoModel::volume_of(std::size_t holding) const {
  if (holding == 0 && pinned_volume_) return *pinned_volume_;
  const ChipCost& chip_cost = holdings_[holding].chip_cost;
  const auto stated = static_cast<double>(chip_cost.chip.commercial.volume.value_or(0));
  if (!costs_.demand.sizes_a_fleet()) return stated;
  return std::max(stocks_[holding].owned, chip_cost.has_own_volume ? stated : 0);
}

Usage TcoModel::usage_of(std::size_t holding) const {
  const double working = holdings_[holding].working;
  const ChipInventory& stock = stocks_[holding];
  // The chips that stay charged also bear the NRE of those that better software frees.
  return {holdings_[holding].power / working, working / stock.charged,
          volume_of(holding) * (stock.charged / stock.owned),
          costs_.timeline.respins(holdings_[holding].chip_cost)};
}

void TcoModel::add_costs(std::size_t holding, Score& score) const {
  const ChipCost& chip_cost = holdings_[holding].chip_cost;
  const Usage usage = usage_of(holding);
  const Ownership own = cost_to_own(chip_cost, costs_.datacenter, usage);
  const double chips = stocks_[holding].charged / score.fleet.replicas;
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
  score.volume = volume_of(holding);
}

CostLines TcoModel::lines() {
  const double replicas = evaluate().fleet.replicas;
  CostLines lines;
  for (std::size_t i = 0; i < stocks_.size(); ++i) {
    if (stocks_[i].owned == 0) continue;
    const Ownership own = cost_to_own(holdings_[i].chip_cost, costs_.datacenter, usage_of(i));
    const double chips = stocks_[i].charged / replicas;
    for (const CapexLine line : values_of<CapexLine>()) lines.capex[line] += own.capex_lines[line] * chips;
    for (const OpexLine line : values_of<OpexLine>()) lines.yearly[line] += own.opex_lines[line] * chips;
    lines.die += own.build.die * chips;
    lines.memory += own.build.memory * chips;
    lines.packaging += (own.build.package + own.build.scrap + own.build.test) * chips;
  }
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
  for (Use& use : uses_) {
    ChipHolding& holding = holdings_[use.holding];
    add_error_inputs(use.errors, jobs_[use.job], *use.chips, *holding.description,
                     holding.chip_cost.technology(), inputs);
    if (&use == &*std::ranges::find(uses_, use.holding, &Use::holding))
      add_launch_input(holding.chip_cost, *holding.description, use.chips->trust, inputs);
  }
  return inputs;
}

}  // namespace tcosim::study
