#include "tcosim/app/text/plan_words.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

constexpr EnumArray<workload::MeshAxis, std::string_view> axis_initials{{"TP", "EP", "CP", "PP", "DP"}};
constexpr std::string_view between_pools = " + ";

}  // namespace

std::string short_plan(const study::Performance& performance) {
  std::vector<std::string> pools;
  for (const study::Performance::Chips& pool : performance.pools) {
    const workload::Mesh plan = pool.plan.value_or(workload::Mesh{});
    std::vector<std::string> ways;
    for (const workload::MeshAxis axis : values_of<workload::MeshAxis>())
      if (plan.size(axis) > 1) ways.push_back(fmt::format("{}{}", axis_initials[axis], plan.size(axis)));
    pools.push_back(fmt::format("{}{}{}", with_commas(plan.chips()),
                                pool.other != nullptr ? " " + pool.other->chip.name : "",
                                ways.empty() ? "" : fmt::format(" ({})", fmt::join(ways, " "))));
  }
  return fmt::format("{}", fmt::join(pools, between_pools));
}

std::string plan_legend(std::span<const std::string> plans) {
  const auto is_used = [&](std::string_view mark) {
    return std::ranges::any_of(plans,
                               [&](const std::string& plan) { return plan.find(mark) != std::string::npos; });
  };
  std::vector<std::string> axes;
  for (const workload::MeshAxis axis : values_of<workload::MeshAxis>())
    if (is_used(axis_initials[axis]))
      axes.push_back(fmt::format("{} ({})", name_of(axis), axis_initials[axis]));
  const bool has_both = std::ranges::any_of(plans, [](const std::string& plan) {
    return plan.find("(TP") != std::string::npos && plan.find(" EP") != std::string::npos;
  });
  return fmt::format(
      "The number of chips in the best deployment found{}.{}{}",
      axes.empty() ? "" : fmt::format(", and its degrees of {} parallelism", listed(axes)),
      has_both ? " TP and EP use the same chips: TP splits attention, and EP spreads the experts." : "",
      is_used(between_pools) ? " 'A + B' is a prefill pool and a separate decode pool." : "");
}

}  // namespace tcosim::app
