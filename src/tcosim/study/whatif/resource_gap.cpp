#include "tcosim/study/whatif/resource_gap.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim::study {
namespace {

/// One figure of a chip, of which more is better.
struct Figure {
  double value = 0;
  std::string text;
};

Figure bandwidth_figure(Bandwidth bandwidth) {
  return {bandwidth.value, with_commas(bandwidth.value / 1e9) + " GB/s"};
}

Figure flops_figure(double macs_per_second) {
  const double teraflops = 2 * macs_per_second / 1e12;
  return {teraflops,
          (teraflops < 100 ? fmt::format("{:.3g}", teraflops) : with_commas(teraflops)) + " TFLOP/s"};
}

Figure matrix_figure(const hardware::Chip& chip, const RankedDesign& side) {
  ElementType type = side.result.performances[0].dtype;
  // A chip widens a type that it lacks.
  if (!chip.compute.core.matrix.supports(type)) type = ElementType::Bf16;
  if (!chip.compute.core.matrix.supports(type)) return {};
  Figure figure = flops_figure(chip.compute.peak_macs(type));
  figure.text += fmt::format(" in {}", name_of(type));
  return figure;
}

std::int64_t domain_of(const hardware::Chip& chip) {
  const hardware::NetworkTier& links = chip.network.scale_up();
  return links.count == 0 ? 1 : links.domain.value_or(chip.network.chips_per_host);
}

/// Whether the larger of two plans spans more chips than the smaller of their scale-up domains joins.
bool outgrows_a_domain(const RankedDesign& before, const RankedDesign& after, std::int64_t domain) {
  return std::ranges::any_of(std::array{&before, &after}, [&](const RankedDesign* side) {
    const workload::Mesh plan = side->result.performances[0].own().plan.value_or(workload::Mesh{});
    return plan.chips() / plan.data > domain;
  });
}

}  // namespace

std::string_view bottleneck_words(engine::Bottleneck bottleneck) {
  constexpr EnumArray<engine::Bottleneck, std::string_view> words{
      {"matrix units", "vector lanes", "special-function units", "loads into cores", "stores from cores",
       "DRAM bandwidth", "on-chip latency", "kernel launches", "chip-to-chip links", "host overhead",
       "SRAM bandwidth", "far memory"}};
  return words[bottleneck];
}

std::optional<ResourceGap> resource_gap(engine::Bottleneck bottleneck, const RankedDesign& before,
                                        const RankedDesign& after) {
  const hardware::Chip then = before.design().chip;
  const hardware::Chip now = after.design().chip;
  const auto compare = [&](std::string_view subject, auto figure_of) -> std::optional<ResourceGap> {
    const Figure was = figure_of(then, before);
    const Figure is = figure_of(now, after);
    if (was.value <= 0 || is.value <= 0) return std::nullopt;
    return ResourceGap{is.value / was.value, fmt::format("{} {}, against {}", subject, is.text, was.text)};
  };
  using enum engine::Bottleneck;
  if (bottleneck == Matrix) return compare("its matrix units peak at", matrix_figure);
  if (bottleneck == Vector)
    return compare("its vector lanes peak at", [](const hardware::Chip& chip, const RankedDesign&) {
      return flops_figure(chip.compute.peak_lane_macs());
    });
  if (bottleneck == Dram)
    return compare("its DRAM bandwidth is", [](const hardware::Chip& chip, const RankedDesign&) {
      return chip.memory.has_dram() ? bandwidth_figure(chip.memory.dram().bandwidth) : Figure{};
    });
  if (bottleneck == Launch)
    return compare("it launches a kernel in", [](const hardware::Chip& chip, const RankedDesign&) {
      const Seconds launch = chip.compute.launch;
      return launch.value > 0 ? Figure{1 / launch.value, to_string(launch)} : Figure{};
    });
  if (bottleneck != Links) return std::nullopt;
  if (domain_of(then) != domain_of(now) &&
      outgrows_a_domain(before, after, std::min(domain_of(then), domain_of(now))))
    return compare("its scale-up links join", [](const hardware::Chip& chip, const RankedDesign&) {
      return Figure{static_cast<double>(domain_of(chip)),
                    with_commas(domain_of(chip)) + (domain_of(chip) == 1 ? " chip" : " chips")};
    });
  return compare("its links carry", [](const hardware::Chip& chip, const RankedDesign&) {
    return bandwidth_figure(chip.network.scale_up().peak());
  });
}

}  // namespace tcosim::study
