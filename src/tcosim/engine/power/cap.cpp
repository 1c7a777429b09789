#include "tcosim/engine/power/cap.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/solve.hpp"

namespace tcosim::engine {
namespace {

constexpr double longest_period = 5;
constexpr double clock_precision = 1e-5;
constexpr int most_runs = 4;
/// A period within this share of one that has been executed is accepted without another run.
constexpr double near_enough = 0.02;

Watts power_of(const hardware::Machine& machine, const DynamicEnergy& energy, Seconds time, double period) {
  return time.value > 0 ? energy_of(machine, energy, time, machine.chip.compute.clock / period) / time
                        : Watts{};
}

/// The shortest period at which the work stays within the TDP; `longest_period` if there is none.
template <class TimeAt>
double shortest_period(const hardware::Machine& machine, const DynamicEnergy& energy, TimeAt time_at) {
  const auto strain = [&](double clock_share) {
    return power_of(machine, energy, time_at(1 / clock_share), 1 / clock_share) / machine.tdp;
  };
  // A reference keeps std::function from allocating.
  return 1 / largest_within(1 / longest_period, 1, clock_precision, std::cref(strain));
}

std::optional<Infeasible> check_slowest(const hardware::Machine& machine, const DynamicEnergy& energy,
                                        Seconds time) {
  const Watts power = power_of(machine, energy, time, longest_period);
  if (power <= machine.tdp) return std::nullopt;
  return Infeasible{
      Obstacle::Tdp,
      fmt::format("{} draws {} even at a fifth of its clock, over its TDP of {}", machine.chip.name,
                  format_quantity(power.value, "W", 3), format_quantity(machine.tdp.value, "W", 3)),
      power / machine.tdp};
}

}  // namespace

bool is_within_cap(const Load& load, const hardware::Machine& machine) {
  return power_of(machine, load.energy, load.times[0], 1) <= machine.tdp;
}

Feasible<OperatingPoint> operating_point_of(const Load& load, const hardware::Machine& machine) {
  const double period =
      shortest_period(machine, load.energy, [&](double each) { return load.time_at(each); });
  if (period == longest_period)
    if (auto over = check_slowest(machine, load.energy, load.time_at(period))) return *over;
  const Seconds time = load.time_at(period);
  return OperatingPoint{period, time,
                        energy_of(machine, load.energy, time, machine.chip.compute.clock / period)};
}

Feasible<Hertz> sustained_clock(const hardware::Machine& machine, const Activity& activity, Seconds time,
                                const std::function<Seconds(Hertz)>& time_at) {
  const Hertz top = machine.chip.compute.clock;
  const DynamicEnergy energy = dynamic_energy(machine, activity);
  // The latest run, and how its time grows with the period.
  double last_period = 1;
  Seconds slope = time;
  const auto on_line = [&](double period) { return time + slope * (period - last_period); };
  double period = shortest_period(machine, energy, on_line);
  for (int runs = 0;
       runs < most_runs && std::abs(period / last_period - 1) > (runs == 0 ? 1e-3 : near_enough); ++runs) {
    const Seconds next = time_at(top / period);
    slope = std::clamp((next - time) / (period - last_period), Seconds{}, next / period);
    time = next;
    last_period = period;
    period = shortest_period(machine, energy, on_line);
  }
  if (period == longest_period)
    if (auto over = check_slowest(machine, energy, time_at(top / period))) return *over;
  return top / period;
}

}  // namespace tcosim::engine
