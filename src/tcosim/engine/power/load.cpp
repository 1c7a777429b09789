#include "tcosim/engine/power/load.hpp"

#include "tcosim/engine/power/cap.hpp"

namespace tcosim::engine {
namespace {

OperatingPoint pace_at(double period, double share, const Load& load, const hardware::Machine& machine) {
  const Seconds time = load.time_at(period) / share;
  const double voltage =
      machine.voltage.at(machine.chip.clock / period) / machine.voltage.at(machine.chip.clock);
  return {period, time, (load.switching + machine.idle_power * time) * (voltage * voltage) + load.fixed};
}

Watts power_at(double period, const Load& load, const hardware::Machine& machine) {
  const OperatingPoint pace = pace_at(period, 1, load, machine);
  return pace.time.value > 0 ? pace.energy / pace.time : Watts{};
}

}  // namespace

Load Load::waiting(Seconds time, Bottleneck bottleneck) {
  Load load;
  load.times.fill(time);
  load.bottlenecks[bottleneck] = time;
  return load;
}

void Load::add(const Load& other, double count) {
  for (std::size_t i = 0; i < times.size(); ++i) times[i] += other.times[i] * count;
  switching += other.switching * count;
  fixed += other.fixed * count;
  launches += other.launches * count;
  if (count > 0) peak = std::max(peak, other.peak);
  for (const Bottleneck bottleneck : values_of<Bottleneck>())
    bottlenecks[bottleneck] += other.bottlenecks[bottleneck] * count;
}

Load Load::as_wait(double factor) const {
  Load wait;
  wait.add({.times = times, .bottlenecks = bottlenecks}, factor);
  return wait;
}

Seconds Load::time_at(double period) const {
  const std::size_t from = period <= periods[1] ? 0 : 1;
  return times[from] +
         (times[from + 1] - times[from]) * ((period - periods[from]) / (periods[from + 1] - periods[from]));
}

bool is_within_cap(const Load& load, const hardware::Machine& machine) {
  return power_at(1, load, machine) <= machine.tdp;
}

OperatingPoint operating_point_of(const Load& load, const hardware::Machine& machine) {
  const auto power = [&](double period) { return power_at(period, load, machine); };
  const double period = shortest_period(machine, std::cref(power));
  if (period == longest_period) check_slowest_power(machine, power(period));
  return pace_at(period, machine.software_share, load, machine);
}

}  // namespace tcosim::engine
