#pragma once

#include <deque>

#include "tcosim/engine/detailed/simulation.hpp"
#include "tcosim/engine/systemc/ticks.hpp"

namespace tcosim::engine {

/// A unit that serves one request at a time, first come, first served.
class Resource {
 public:
  Ticks free() const { return free_; }
  Ticks used() const { return used_; }

  /// Holds it for `busy`, from `ready` or when it is free. Returns the end.
  Ticks take(Ticks ready, Ticks busy, int instruction = -1) {
    const Ticks start = std::max(ready, free_);
    free_ = start + busy;
    used_ += busy;
    if (room_ > 0 && busy > 0) record(start, busy, instruction);
    return free_;
  }

 private:
  friend class Tracer;
  struct Stretch {
    Ticks start;
    Ticks end;
    Ticks busy;
    int instruction;
  };

  void record(Ticks start, Ticks busy, int instruction);
  void append(const Stretch& next);

  Ticks free_ = 0;
  Ticks used_ = 0;
  /// The most stretches that it may keep, and the length below which it merges neighbours to fit.
  std::size_t room_ = 0;
  Ticks grain_ = 0;
  std::vector<Stretch> stretches_;
};

/// Owns all the resources, and builds their timeline.
class Tracer {
 public:
  Resource& add(std::string group, std::string name);
  /// Starts recording, after the last `add`. One group gets half of the spans, to show its detail.
  void start(std::string_view favoured);
  UnitTimeline trace() const;

 private:
  std::deque<Resource> resources_;
  std::vector<std::pair<std::string, std::string>> names_;
};

}  // namespace tcosim::engine
