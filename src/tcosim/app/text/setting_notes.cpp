#include "tcosim/app/text/setting_notes.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tcosim/hardware/chip/trust.hpp"
#include "tcosim/study/tco/ownership.hpp"

namespace tcosim::app {
namespace {

bool is_users(const Settings& settings, std::string_view path) {
  const Setting* setting = find_setting(settings, path);
  return setting != nullptr && !in_catalogue(setting->where);
}

void add_undrawn(const Keys& keys, const Settings& settings, std::vector<std::string>& notes) {
  for (const Key& key : keys.all()) {
    if (key.is_sampled || !is_users(settings, key.path)) continue;
    if (const Setting& setting = *find_setting(settings, key.path);
        !setting.range.empty() && !setting.is_fitted)
      notes.push_back(
          fmt::format("The range of '{}' is ignored, since Monte Carlo samples vary only the keys that "
                      "docs/keys.md marks.",
                      key.path));
  }
}

/// Whether an axis affects kernel times but costs the same at both of its ends.
bool is_free(const study::Study& study, const hardware::ChipDescription& design, const study::KeyAxis& axis) {
  const auto is_timing = [](const Setting& value) {
    return hardware::affects_kernel_time(hardware::affected_by(value.path));
  };
  const auto cost = [&](std::size_t position) {
    const study::ChipCost chip_cost(design.with(axis.at(position)));
    const study::Datacenter& site = study.costs.datacenter;
    const study::Ownership own = study::cost_to_own(chip_cost, site, study::usual_usage(chip_cost, site));
    return std::pair{own.tco, own.build.total()};
  };
  try {
    return axis.size > 1 && std::ranges::all_of(axis.at(0), is_timing) && cost(0) == cost(axis.size - 1);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> architecture_notes(const hardware::ChipDescription& description) {
  const std::string_view kind = hardware::unmeasured_class(description);
  if (kind.empty()) return {};
  return {fmt::format(
      "Only makers' figures stand behind the model of {}, so its uncertainty ranges are wider.{}", kind,
      description.chip.memory.has_dram()
          ? ""
          : " Mature software schedules such a chip statically, with none of the start-up times that other "
            "chips' kernels and collectives pay.")};
}

std::vector<std::string> idle_settings(const hardware::ChipDescription& description) {
  const hardware::Chip& chip = description.chip;
  const hardware::Payment payment = chip.commercial.payment();
  std::vector<std::string> notes;
  const auto add_if = [&](bool is_idle, std::string_view path, std::string_view why) {
    if (is_idle && is_users(description.settings, path))
      notes.push_back(fmt::format("For {}, '{}' {}.", chip.name, path, why));
  };
  add_if(payment != hardware::Payment::Built, "nre", "has no effect, since the chip is not built");
  add_if(payment != hardware::Payment::Rented, "rent_reserved",
         "has no effect, since the chip is not rented");
  for (const char* path :
       {"host.price", "network.bandwidth", "links.domain", "links.topology", "far_memory.on_host"})
    add_if(payment == hardware::Payment::Rented && !chip.commercial.owner_volume, path,
           "does not change the rent, so state the rent that goes with it");
  const hardware::NetworkTier& links = chip.network.scale_up();
  add_if(links.topology != hardware::Topology::Switch, "links.radix",
         "has no effect, since its links pass no switch");
  for (std::int64_t axis = 0; const char* path : {"links.sides.x", "links.sides.y", "links.sides.z"})
    add_if(axis++ >= links.axes() || links.topology != hardware::Topology::Torus, path,
           "has no effect, since its links form no torus with that axis");
  add_if(chip.physical.dies == 1, "die_link.bandwidth", "has no effect, since it has one die");
  add_if(!chip.memory.has_far_memory(), "far_memory.bandwidth", "has no effect without a 'far_memory.size'");
  add_if(!chip.memory.has_dram(), "dram.bandwidth", "has no effect, since it has no DRAM");
  std::ranges::copy(architecture_notes(description), std::back_inserter(notes));
  add_if(
      chip.commercial.maturity.ceiling && chip.commercial.maturity.ceiling < chip.commercial.maturity.share,
      "maturity.ceiling", "has no effect, since it is below the share");
  return notes;
}

std::vector<std::string> idle_settings(const workload::Job& job, const hardware::Chip& chip) {
  std::vector<std::string> notes;
  if (!job.software->routines.empty() && !engine::SuitedSoftware(job.software.get(), chip).runs_matmuls())
    notes.push_back(
        fmt::format("{} has no matmul kernels for {}, so matmuls are timed at their best schedules. In a "
                    "ranking, the chip's 'maturity' then slows them.",
                    job.software->name, chip.name));
  if (chip.memory.has_far_memory() && job.workload.kind() == workload::TaskKind::Train)
    notes.push_back(fmt::format(
        "Training leaves the far memory of {} idle; the key 'offload' uses the host's.", chip.name));
  const hardware::Maturity& maturity = chip.commercial.maturity;
  if (const std::optional<double> most = job.software->maturity;
      most && std::max(maturity.share, maturity.ceiling) > most)
    notes.push_back(
        fmt::format("For {}, a 'maturity' above {:g} counts as that, the level of mature software. For "
                    "perfect code, set 'software: ideal'.",
                    chip.name, *most));
  const workload::Numerics numerics = job.numerics(job.model, chip);
  if (const ElementType saved = job.model.dtype;
      job.model.transformer && (!job.dtype || bits_of(*job.dtype) <= 8) &&
      bits_of(numerics.activations) == 16 && numerics.activations != saved)
    notes.push_back(
        fmt::format("{0} is cast from {1} to {2}, as servers do, since the matrix units of {3} {4} {1}. The "
                    "key 'dtype' overrides this.",
                    job.model.name, name_of(saved), name_of(numerics.activations), chip.name,
                    chip.compute.core.matrix.supports(saved) ? "are slower in" : "lack"));
  std::set<ElementType> types{numerics.matmul_dtype};
  if (job.model.transformer && numerics.follows_checkpoint)
    for (const workload::QuantScheme& scheme : job.model.transformer->schemes())
      if (scheme.activations) types.insert(*scheme.activations);
  for (const ElementType type : types)
    if (job.formats.size() < 2 && bits_of(type) < 16 && !chip.compute.core.matrix.supports(type))
      notes.push_back(
          fmt::format("{0} has no 'core.matrix.rate.{1}', so it converts {1} to a wider type to multiply.",
                      chip.name, name_of(type)));
  return notes;
}

std::vector<std::string> idle_settings(const study::Study& study) {
  constexpr auto statements =
      std::to_array<std::string_view>({"tdp", "die_area", "host.chips", "host.price", "host.power"});
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < study.families.size(); ++i) {
    hardware::ChipDescription design = study.design({i});
    std::ranges::copy(idle_settings(design), std::back_inserter(notes));
    design.chip.name = study.families[i].name;
    for (const workload::Job& job : study.jobs)
      std::ranges::copy(idle_settings(job, design.chip), std::back_inserter(notes));
    if (find_setting(study.varied({i}), "network.bandwidth") != nullptr)
      notes.emplace_back(
          "If a replica sends nothing over the network, the lowest 'network.bandwidth' wins only because it "
          "is the cheapest.");
    for (const Setting& varied : study.varied({i}))
      if (std::ranges::count(statements, varied.path) > 0)
        notes.push_back(fmt::format(
            "'{}' describes a chip and is no design choice, so its cheapest value may win with no trade-off.",
            varied.path));
    for (const study::KeyAxis& axis : study.families[i].space.axes)
      if (std::ranges::count(statements, axis.paths[0]) == 0 && is_free(study, design, axis))
        notes.push_back(
            fmt::format("The values of '{}' all cost the same here, so the fastest wins with no trade-off.",
                        axis.name()));
    const hardware::Chip& chip = design.chip;
    if (chip.commercial.volume && !study.costs.demand.sizes_a_fleet() &&
        !study::ChipCost(design).has_own_volume)
      notes.push_back(fmt::format(
          "{} spreads its NRE over {} chips, a volume inherited from the chip that it is based on. Set its "
          "'volume', or give a 'demand'.",
          chip.name, with_commas(*chip.commercial.volume)));
    if (study.uncertainty) add_undrawn(hardware::chip_keys(design.chip), design.settings, notes);
  }
  study::Datacenter site = study.costs.datacenter;
  if (study.uncertainty) add_undrawn(study::datacenter_keys(site), site.settings, notes);
  if (study.costs.demand.rate && is_users(site.settings, "utilisation"))
    notes.emplace_back("The demand's rate and peak set the utilisation, in place of the datacenter's.");
  return notes;
}

}  // namespace tcosim::app
