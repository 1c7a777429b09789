#include "tcosim/study/sweep/idle_keys.hpp"

#include <unordered_map>

#include "tcosim/support/base/hash.hpp"

namespace tcosim::study {
namespace {

/// A combination's number, and a hash of its result, which is 0 if it is infeasible.
using Sighting = std::pair<std::size_t, std::uint64_t>;

std::uint64_t hash_of(const DesignResult& design) {
  const Score& score = design.score;
  std::uint64_t hash = 1;
  for (const double figure : {score.perf, score.tco.value, score.fleet.replicas, score.fleet.servers,
                              score.fleet.racks, score.system_tdp.value, design.response().value,
                              score.embodied_carbon.value, score.operating_carbon.value})
    mix(hash, std::bit_cast<std::uint64_t>(figure));
  return hash;
}

std::vector<std::string> idle_axes(const KeySpace& space, const std::vector<Sighting>& sightings) {
  const auto is_idle = [&](std::size_t axis) {
    std::unordered_map<std::size_t, std::uint64_t> of_the_rest;
    bool was_compared = false;
    for (const auto& [number, hash] : sightings) {
      const auto [known, is_new] =
          of_the_rest.try_emplace(number - space.position(number, axis) * space.stride(axis), hash);
      if (known->second != hash) return false;
      was_compared |= !is_new && hash != 0;
    }
    return was_compared;
  };
  std::vector<std::string> names;
  for (std::size_t axis = 0; axis < space.axes.size(); ++axis)
    if (is_idle(axis)) names.push_back(space.axes[axis].name());
  return names;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> idle_keys(const Study& study, const Ranking& ranking) {
  std::vector<std::vector<Sighting>> sightings(study.families.size());
  for (const DesignResult& design : ranking.feasible)
    sightings[design.id.family].emplace_back(design.id.variation, hash_of(design));
  for (const DesignResult& design : ranking.infeasible)
    sightings[design.id.family].emplace_back(design.id.variation, 0);
  std::vector<std::pair<std::string, std::string>> keys;
  for (std::size_t family = 0; family < sightings.size(); ++family)
    for (const std::string& name : idle_axes(study.families[family].space, sightings[family]))
      keys.emplace_back(study.families[family].name, name);
  return keys;
}

std::vector<std::string> idle_keys(const StudySet& studies, std::span<const Ranking> rankings) {
  std::vector<Sighting> sightings;
  for (const Ranking& ranking : rankings) {
    std::uint64_t hash = 0;
    for (const DesignResult& design : ranking.feasible) mix(hash, hash_of(design));
    sightings.emplace_back(sightings.size(), hash);
  }
  return idle_axes(studies.space, sightings);
}

}  // namespace tcosim::study
