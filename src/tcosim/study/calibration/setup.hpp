#pragma once

#include "tcosim/support/config/keys.hpp"

namespace tcosim::study {

enum class LaunchMode : std::uint8_t { Graph, Profiled, Queued, Synchronous };
constexpr auto names_of(LaunchMode /*unused*/) {
  return name_list("graph", "profiled", "queued", "synchronous");
}

enum class Warmth : std::uint8_t { None, Activations, All };
constexpr auto names_of(Warmth /*unused*/) { return name_list("none", "activations", "all"); }

/// How times were measured, kept apart from any chip's description. `setup_keys` documents each member.
struct Setup {
  std::int64_t version = 1;
  Reference software;
  LaunchMode launch = LaunchMode::Graph;
  Seconds host;
  Seconds overhead;
  Seconds throttle_onset;
  Warmth warm = Warmth::None;
  std::int64_t weight_copies = 1;
  bool copies_stop_at_cache = false;
  bool larger_input_resident = false;
  bool quantised_inputs = false;
  bool matmuls_only = false;
  std::string fp8_weights;
  std::optional<std::int64_t> chunk_beyond_prompt;
  std::optional<double> waves;
  std::optional<double> length_spread;
  std::optional<double> sent_together;
  std::optional<double> usable_memory;
  std::optional<double> experts_in_use;

  /// What the timer shows for a call that takes `device` on the chip, and whose software adds `more_host` to
  /// the host's time.
  Seconds reading(Seconds device, Seconds more_host) const;
};

Keys setup_keys(Setup& setup);

}  // namespace tcosim::study
