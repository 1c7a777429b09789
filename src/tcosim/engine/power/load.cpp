#include "tcosim/engine/power/load.hpp"

namespace tcosim::engine {

Load Load::waiting(Seconds time, Bottleneck bottleneck) {
  Load load;
  load.times.fill(time);
  load.bottlenecks[bottleneck] = time;
  return load;
}

Seconds Load::time_at(double period) const {
  const std::size_t from = period <= periods[1] ? 0 : 1;
  return times[from] +
         (times[from + 1] - times[from]) * ((period - periods[from]) / (periods[from + 1] - periods[from]));
}

}  // namespace tcosim::engine
