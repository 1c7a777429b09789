#pragma once

#include <array>

#include "tcosim/engine/power/load.hpp"

namespace tcosim::system {

enum class Resource : std::uint8_t { Compute, Link, Dma, Host };
constexpr auto names_of(Resource /*unused*/) { return name_list("compute", "link", "dma", "host"); }

/// One chip's step, list-scheduled in the order in which its work is issued, as on CUDA streams. Each
/// resource does one thing at a time. Work either holds up the issuing stream, or runs beside it until
/// something waits for its end.
///
/// Example: a backward pass of 5 ms hides most of an all-reduce of 7 ms, and the step takes 7 ms, 2 of them
/// on links.
///
///   Timeline step;
///   const Timeline::Event reduced = step.start(Resource::Link, all_reduce);
///   step.run(Resource::Compute, backward);
///   step.wait(reduced);
///
/// The schedule is kept at each of `Load::periods`, so that the power cap can be applied to the result.
/// Not modelled: work on one resource that slows work on another.
class Timeline {
 public:
  /// The end of some work.
  struct Event {
    std::array<Seconds, engine::Load::periods.size()> at{};
    /// The bottleneck to which time spent waiting for it is attributed.
    engine::Bottleneck cause = engine::Bottleneck::Latency;
  };

  /// Runs `load` `count` times on the resource, once that is free, and blocks the stream until the end.
  void run(Resource resource, const engine::Load& load, double count = 1);
  /// Like `run`, but asynchronous: the stream goes on.
  Event start(Resource resource, const engine::Load& load, double count = 1);
  void wait(const Event& event);

  /// The step so far, up to the stream's present time.
  const engine::Load& elapsed() const { return step_; }
  /// Waits for all that was started, and gives the whole step.
  const engine::Load& finish();

 private:
  engine::Load step_;
  /// When each resource ends the work that was started on it.
  EnumArray<Resource, Event> free_;
};

}  // namespace tcosim::system
