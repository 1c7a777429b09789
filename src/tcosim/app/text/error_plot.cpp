#include "tcosim/app/text/error_plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>

namespace tcosim::app {
namespace {

constexpr int plot_side = 240;
constexpr int cell_side = 2;
constexpr int left_margin = 66;
constexpr int top_margin = 34;
constexpr int panel_width = left_margin + plot_side + 22;
constexpr int panel_height = top_margin + plot_side + 46;
constexpr std::size_t panels_across = 3;
/// Colours for cells that hold 1, up to 4, up to 16, and more points.
constexpr std::array shades{"#6fa8dc", "#3c7fc0", "#1c5a9c", "#08306b"};

using Points = std::vector<std::pair<double, double>>;

std::string panel(hardware::WorkKind work, const Points& points) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  double error = 0;
  for (const auto& [measured, predicted] : points) {
    low = std::min(low, std::floor(std::log10(std::min(measured, predicted))));
    high = std::max(high, std::floor(std::log10(std::max(measured, predicted))) + 1);
    error += std::abs(predicted / measured - 1) / static_cast<double>(points.size());
  }
  const auto along = [&](double exponent) { return (exponent - low) / (high - low) * plot_side; };

  std::string svg = fmt::format(
      R"(<text y="-10"><tspan font-weight="bold">{}</tspan>: {} {}, mean error {:.1f}%</text>)",
      name_of(work), with_commas(points.size()), points.size() == 1 ? "row" : "rows", 100 * error);
  const int decades = static_cast<int>(high - low);
  for (int decade = 0; decade <= decades; decade += 1 + decades / 7) {
    const double at = along(low + decade);
    svg += fmt::format(
        R"(<path d="M{0:.1f} 0V{2}M0 {1:.1f}H{2}" stroke="#e4e4e4"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)"
        R"(<text x="-5" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
        at, plot_side - at, plot_side, plot_side + 15,
        format_quantity(std::pow(10, low + decade), work == hardware::WorkKind::Power ? "W" : "s"));
  }
  svg += fmt::format(
      R"svg(<text x="{0}" y="{1}" text-anchor="middle">measured</text><text transform="rotate(-90)" x="-{0}" y="-50" text-anchor="middle">predicted</text>)svg",
      plot_side / 2, plot_side + 31);

  std::map<std::pair<int, int>, int> counts;
  for (const auto& [measured, predicted] : points)
    ++counts[{static_cast<int>(along(std::log10(measured)) / cell_side),
              static_cast<int>(along(std::log10(predicted)) / cell_side)}];
  std::array<std::string, shades.size()> cells;
  for (const auto& [place, count] : counts)
    cells[std::min(cells.size() - 1, static_cast<std::size_t>(std::ceil(std::log2(count) / 2)))] +=
        fmt::format("M{} {}h{}", place.first * cell_side,
                    plot_side - place.second * cell_side - cell_side / 2, cell_side);
  for (std::size_t shade = 0; shade < shades.size(); ++shade)
    svg += fmt::format("\n<path d=\"{}\" stroke=\"{}\" stroke-width=\"{}\"/>", cells[shade], shades[shade],
                       cell_side);
  return svg +
         fmt::format(
             R"(<path d="M0 {0}L{0} 0" stroke="#d9480f" stroke-width="0.6"/><rect width="{0}" height="{0}" fill="none" stroke="#888"/>)",
             plot_side);
}

}  // namespace

std::string error_plot(const study::Validation& validation) {
  std::map<hardware::WorkKind, Points> panels;
  for (const study::Validation::Group& group : validation.groups)
    std::ranges::copy(group.points, std::back_inserter(panels[group.key.work]));
  std::string svg = fmt::format(
      "{0}\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{1}\" height=\"{2}\" viewBox=\"0 0 {1} {2}\" "
      "font-family=\"sans-serif\" font-size=\"10\">\n"
      "<rect width=\"{1}\" height=\"{2}\" fill=\"white\"/>\n",
      error_plot_mark, panel_width * std::min(panels.size(), panels_across),
      panel_height * ((panels.size() + panels_across - 1) / panels_across));
  std::size_t count = 0;
  for (const auto& [work, points] : panels) {
    svg += fmt::format("<g transform=\"translate({} {})\">{}</g>\n",
                       left_margin + panel_width * (count % panels_across),
                       top_margin + panel_height * (count / panels_across), panel(work, points));
    ++count;
  }
  return svg + "</svg>\n";
}

}  // namespace tcosim::app
