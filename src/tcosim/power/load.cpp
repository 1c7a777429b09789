#include "tcosim/power/load.hpp"

#include "tcosim/power/cap.hpp"

namespace tcosim {

Load Load::waiting(Seconds time, Bound bound) {
  Load load;
  load.times.fill(time);
  load.bounds[bound] = time;
  return load;
}

void Load::add(const Load& other, double count) {
  for (std::size_t i = 0; i < times.size(); ++i) times[i] += other.times[i] * count;
  switching += other.switching * count;
  fixed += other.fixed * count;
  launches += other.launches * count;
  if (count > 0) peak = std::max(peak, other.peak);
  for (const Bound bound : values_of<Bound>()) bounds[bound] += other.bounds[bound] * count;
}

Load Load::stretched(double factor) const {
  Load longer;
  longer.add(*this, factor);
  longer.switching = switching;
  longer.fixed = fixed;
  return longer;
}

Seconds Load::time_at(double period) const {
  const std::size_t from = period <= periods[1] ? 0 : 1;
  return times[from] +
         (times[from + 1] - times[from]) * ((period - periods[from]) / (periods[from + 1] - periods[from]));
}

Pace pace_of(const Load& load, const Machine& machine) {
  const auto at = [&](double period, double share) {
    const Seconds time = load.time_at(period) / share;
    const double voltage =
        machine.voltage.at(machine.chip.clock / period) / machine.voltage.at(machine.chip.clock);
    return Pace{period, time,
                (load.switching + machine.idle_power * time) * (voltage * voltage) + load.fixed};
  };
  const auto is_within_cap = [&](double period) {
    const Pace pace = at(period, 1);
    return pace.energy <= machine.tdp * pace.time;
  };
  return at(shortest_period(is_within_cap), machine.software_share);
}

}  // namespace tcosim
