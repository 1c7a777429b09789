#include "tcosim/study/whatif/effects.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::study {
namespace {

constexpr std::size_t most_levels = 12;

/// How many positions of an axis are binned into one level.
std::size_t width_of(const KeyAxis& axis) { return (axis.size + most_levels - 1) / most_levels; }

std::string value_at(const KeyAxis& axis, std::size_t position) {
  std::vector<std::string> texts;
  for (const Setting& value : axis.at(position)) texts.push_back(value.text);
  if (std::ranges::count(texts, texts[0]) == std::ssize(texts)) texts.resize(1);
  return fmt::format("{}", fmt::join(texts, ", "));
}

class Census {
 public:
  Census(const Study& study, const Ranking& ranking, std::size_t family)
      : ranking_(ranking), family_(family), space_(study.families[family].space) {}

  Effects::Axis axis(std::size_t number) const {
    const KeyAxis& keys = space_.axes[number];
    Effects::Axis axis{keys.name()};
    for (std::size_t first = 0; first < keys.size; first += width_of(keys)) {
      const std::size_t last = std::min(keys.size, first + width_of(keys)) - 1;
      axis.levels.push_back({value_at(keys, first) + (last > first ? " to " + value_at(keys, last) : "")});
    }
    std::vector<std::vector<std::size_t>> places(axis.levels.size());
    for_each([&](const DesignResult& design) {
      const std::size_t level = level_of(design, number);
      if (design.reason.empty()) return places[level].push_back(&design - ranking_.feasible.data());
      ++axis.levels[level].infeasible;
    });
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i].empty()) continue;
      Effects::Level& level = axis.levels[i];
      level.feasible = places[i].size();
      level.place = places[i].front();
      level.best = ranking_.feasible[level.place].score.perf_per_tco();
      level.median = ranking_.feasible[places[i][places[i].size() / 2]].score.perf_per_tco();
    }
    return axis;
  }

  std::vector<std::optional<double>> pair(std::size_t one, std::size_t other) const {
    std::vector<std::optional<double>> best(levels_of(one) * levels_of(other));
    for_each([&](const DesignResult& design) {
      std::optional<double>& cell = best[level_of(design, one) * levels_of(other) + level_of(design, other)];
      if (!cell) cell = design.reason.empty() ? design.score.perf_per_tco() : 0;
    });
    return best;
  }

 private:
  /// Visits the family's designs, best first.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto* designs : {&ranking_.feasible, &ranking_.infeasible})
      for (const DesignResult& design : *designs)
        if (design.id.family == family_) visit(design);
  }

  std::size_t levels_of(std::size_t axis) const {
    return (space_.axes[axis].size - 1) / width_of(space_.axes[axis]) + 1;
  }
  std::size_t level_of(const DesignResult& design, std::size_t axis) const {
    return space_.position(design.id.variation, axis) / width_of(space_.axes[axis]);
  }

  const Ranking& ranking_;
  std::size_t family_;
  const KeySpace& space_;
};

double spread_of(const Effects::Axis& axis) {
  double least = HUGE_VAL;
  double most = 0;
  for (const Effects::Level& level : axis.levels) {
    if (level.feasible > 0) least = std::min(least, level.best);
    most = std::max(most, level.best);
  }
  return most / least;
}

}  // namespace

Effects effects_of(const Study& study, const Ranking& ranking, std::size_t family, std::size_t paired) {
  const Census tally(study, ranking, family);
  std::vector<std::pair<std::size_t, Effects::Axis>> axes;
  for (std::size_t number = 0; number < study.families[family].space.axes.size(); ++number)
    if (study.families[family].space.axes[number].size > 1) axes.emplace_back(number, tally.axis(number));
  std::ranges::stable_sort(axes, std::greater{}, [](const auto& axis) { return spread_of(axis.second); });
  Effects effects;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    effects.axes.push_back(axes[i].second);
    for (std::size_t j = i + 1; j < std::min(paired, axes.size()); ++j)
      effects.pairs.push_back({i, j, tally.pair(axes[i].first, axes[j].first)});
  }
  return effects;
}

}  // namespace tcosim::study
