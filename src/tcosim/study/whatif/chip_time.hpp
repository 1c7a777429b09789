#pragma once

#include "tcosim/study/whatif/design_profile.hpp"

namespace tcosim::study {

/// Operators, grouped so that a change of plan or batch moves no time from one group to another.
enum class WorkGroup : std::uint8_t {
  Experts,
  Matmuls,
  Attention,
  Kernels,
  Exchanges,
  Bubbles,
  Fetches,
  Host
};
constexpr auto names_of(WorkGroup /*unused*/) {
  return name_list("MoE experts", "dense matmuls", "attention", "other kernels", "exchanges between chips",
                   "pipeline bubbles", "fetches of weights", "host overhead");
}

/// What one unit of work, such as a token, takes from all the chips that have a part in it.
struct ChipTime {
  struct Part {
    Seconds time;
    /// The same, if no power cap lowered the clock.
    Seconds at_full_clock;
    EnumArray<engine::Bottleneck, double> bottlenecks;
    /// Moved to and from memory, loaded and stored by the cores, and handed to collectives.
    Bytes memory;
    Bytes transferred;
    Bytes exchanged;
    double macs = 0;
    double calls = 0;
  };

  EnumArray<WorkGroup, Part> parts;
  Seconds total;
};

/// Times a design on its own plans and batches, with no waits for work. `is_mature` gives it the kernels of
/// mature software, in place of those of its first day.
ChipTime chip_time_of(const DesignProfile& design, bool is_mature);

}  // namespace tcosim::study
