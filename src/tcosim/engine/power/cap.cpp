#include "tcosim/engine/power/cap.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/engine/power/energy.hpp"
#include "tcosim/support/base/solve.hpp"

namespace tcosim::engine {
namespace {

constexpr int most_runs = 4;
constexpr double clock_precision = 1e-5;
/// The next period is taken on trust once it is within this of one that has run.
constexpr double near_enough = 0.02;

/// A run whose cycles last `period` times as long as the chip's own.
struct Run {
  double period;
  Seconds time;
};

/// The shortest period within the cap, if time grows from `known` by `slope` for each unit of period.
double period_on_line(const hardware::Machine& machine, const Activity& activity, Run known, Seconds slope) {
  const auto power_at = [&](double period) {
    const Seconds time = known.time + slope * (period - known.period);
    return energy_of(machine, activity, time, machine.chip.clock / period) / time;
  };
  // A reference keeps std::function from allocating.
  return shortest_period(machine, std::cref(power_at));
}

}  // namespace

double shortest_period(const hardware::Machine& machine, const std::function<Watts(double)>& power_at) {
  const auto strain = [&](double clock_share) { return power_at(1 / clock_share) / machine.tdp; };
  return 1 / largest_within(1 / longest_period, 1, clock_precision, std::cref(strain));
}

void check_slowest_power(const hardware::Machine& machine, Watts power) {
  if (power <= machine.tdp) return;
  throw Infeasible(
      Obstacle::Tdp,
      fmt::format("{} draws {} even at a fifth of its clock, over its TDP of {}", machine.chip.name,
                  format_quantity(power.value, "W", 3), format_quantity(machine.tdp.value, "W", 3)),
      power / machine.tdp);
}

Hertz sustained_clock(const hardware::Machine& machine, const Activity& activity, Seconds time,
                      const std::function<Seconds(Hertz)>& time_at) {
  const Hertz top = machine.chip.clock;
  if (energy_of(machine, activity, time, top) <= machine.tdp * time) return top;
  Run last{1, time};
  double period = period_on_line(machine, activity, last, time);
  for (int runs = 0;
       runs < most_runs && std::abs(period / last.period - 1) > (runs == 0 ? 1e-3 : near_enough); ++runs) {
    const Run next{period, time_at(top / period)};
    const Seconds slope =
        std::clamp((next.time - last.time) / (next.period - last.period), Seconds{}, next.time / next.period);
    last = next;
    period = period_on_line(machine, activity, last, slope);
  }
  if (period == longest_period) {
    const Seconds slowest = time_at(top / period);
    check_slowest_power(machine, energy_of(machine, activity, slowest, top / period) / slowest);
  }
  return top / period;
}

}  // namespace tcosim::engine
