#include "tcosim/app/html/curve_plot.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/app/html/html.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

constexpr int width = 640;
constexpr int height = 360;
constexpr int left_margin = 70;
constexpr int top_margin = 40;
constexpr int legend_line = 16;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#000000", "#999999"};

/// A logarithmic axis, with ticks at 1, 2 and 5.
struct Axis {
  double low = HUGE_VAL;
  double high = 0;

  void cover(double value) {
    low = std::min(low, value / 1.15);
    high = std::max(high, value * 1.15);
  }
  double along(double value) const { return std::log(value / low) / std::log(high / low); }
  std::vector<double> ticks() const {
    std::vector<double> values;
    for (auto decade = static_cast<int>(std::floor(std::log10(low))); std::pow(10, decade) < high; ++decade)
      for (const double digit : {1, 2, 5})
        if (const double value = digit * std::pow(10, decade); value >= low && value <= high)
          values.push_back(value);
    return values.size() < 2 ? std::vector{low * 1.15, high / 1.15} : values;
  }
};

}  // namespace

std::string curve_plot(const study::SpeedCurves& curves) {
  const study::Study& study = curves.stops.begin()->second.study;
  Axis speeds;
  Axis costs;
  std::map<study::DesignId, std::vector<std::pair<double, double>>> lines;
  for (const auto& [speed, stop] : curves.stops) {
    for (const study::DesignResult& design : stop.ranking.feasible) {
      const double cost =
          RankingView{stop.study, stop.ranking}.dollars_per_million(design.score.perf_per_tco());
      speeds.cover(speed);
      costs.cover(cost);
      lines[design.id].emplace_back(speed, cost);
    }
  }
  const auto x = [&](double speed) { return speeds.along(speed) * width; };
  const auto y = [&](double cost) { return (1 - costs.along(cost)) * height; };

  std::string svg = fmt::format(
      R"svg({0}
<svg xmlns="http://www.w3.org/2000/svg" width="{1}" height="{2}" viewBox="0 0 {1} {2}" font-family="sans-serif" font-size="12">
<rect width="{1}" height="{2}" fill="white"/><g transform="translate({3} {4})"><text y="-16" font-weight="bold">{5}</text>
<text x="{6}" y="{7}" text-anchor="middle">tokens/s for each user</text>
<text transform="rotate(-90)" x="-{8}" y="-50" text-anchor="middle">$ for a million {9}</text>
)svg",
      curve_plot_mark, left_margin + width + 30, top_margin + height + 56 + legend_line * lines.size(),
      left_margin, top_margin, markup_text(study.name), width / 2, height + 36, height / 2,
      study.jobs.size() > 1 ? study::work_unit_of(study.jobs) : "output tokens");
  if (lines.empty()) return svg + "<text y=\"20\">No design is feasible.</text></g></svg>\n";
  for (const double speed : speeds.ticks())
    svg += fmt::format(
        R"(<path d="M{0:.1f} 0V{1}" stroke="#e4e4e4"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3:.3g}</text>)",
        x(speed), height, height + 17, speed);
  for (const double cost : costs.ticks())
    svg += fmt::format(
        R"(<path d="M0 {0:.1f}H{1}" stroke="#e4e4e4"/><text x="-6" y="{0:.1f}" dy="4" text-anchor="end">{2:.3g}</text>)",
        y(cost), width, cost);
  for (const study::SpeedCurves::Crossover& crossover : curves.crossovers)
    svg += fmt::format(
        R"(<path d="M{0:.1f} 0V{1}" stroke="#555" stroke-dasharray="2 3"/><text x="{0:.1f}" y="-3" text-anchor="middle" font-size="10">{2}</text>)",
        x(crossover.speed), height, readable(crossover.speed));
  std::size_t count = 0;
  for (const auto& [id, points] : lines) {
    const char* colour = colours[count % colours.size()];
    const int legend = height + 56 + legend_line * static_cast<int>(count);
    std::string path = fmt::format("M0 {}h24", legend - 4);
    for (const auto& [speed, cost] : points) {
      path += fmt::format("{}{:.1f} {:.1f}", speed == points[0].first ? 'M' : 'L', x(speed), y(cost));
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)", x(speed), y(cost), colour);
    }
    svg += fmt::format(
        "<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\" stroke-dasharray=\"{}\"/><text "
        "x=\"30\" y=\"{}\">{}</text>\n",
        path, colour, count < colours.size() ? "none" : "6 3", legend, markup_text(study.label(id)));
    ++count;
  }
  return svg + fmt::format("<rect width=\"{}\" height=\"{}\" fill=\"none\" stroke=\"#888\"/></g></svg>\n",
                           width, height);
}

}  // namespace tcosim::app
