#include "tcosim/engine/power/load.hpp"

#include <algorithm>

namespace tcosim::engine {

Load Load::waiting(Seconds time, Bottleneck bottleneck) {
  Load load;
  load.times.fill(time);
  load.bottlenecks[bottleneck] = time;
  return load;
}

void Load::add(const Load& other, double count) {
  for (std::size_t i = 0; i < times.size(); ++i) times[i] += other.times[i] * count;
  energy.switching += other.energy.switching * count;
  energy.fixed += other.energy.fixed * count;
  launches += other.launches * count;
  least += other.least * count;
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

}  // namespace tcosim::engine
