#include "tcosim/study/calibration/setup.hpp"

#include <algorithm>

namespace tcosim::study {

Seconds Setup::reading(Seconds device, Seconds more_host) const {
  switch (launch) {
    case LaunchMode::Queued: return overhead + std::max(device, host + more_host);
    case LaunchMode::Synchronous: return overhead + device + host + more_host;
    default: return overhead + device;
  }
}

Keys setup_keys(Setup& setup) {
  Keys keys;
  keys.add_version(setup.version);
  keys.add("software", setup.software, CatalogueKind::Software,
           "The libraries that ran. With none, each kernel gets its best schedule.");
  keys.add("launch", setup.launch,
           "A graph hides the host, and a profiler the launches too; queued calls overlap with it; a "
           "synchronous call waits "
           "for it.");
  keys.add("host", setup.host, "us", "The host's time to issue one call.").between(0, 1);
  keys.add("overhead", setup.overhead, "us", "What the timer adds to each measurement.").between(0, 1);
  keys.add("throttle_onset", setup.throttle_onset, "us",
           "A short measurement ends before the power cap acts. A call of this length sees half of the "
           "clock's fall.")
      .between(0, 1000);
  keys.add("warm", setup.warm,
           "What may be in a cache: nothing, the activations that the kernel before wrote, or all that the "
           "same kernel used in its last run.");
  keys.add("weight_copies", setup.weight_copies, "Copies of the weights that the runs take in turn.")
      .between(1, 1 << 20);
  keys.add("copies_stop_at_cache", setup.copies_stop_at_cache,
           "Whether there are only as many of those as it takes to fill the cache.");
  keys.add("larger_input_resident", setup.larger_input_resident,
           "Whether the larger input starts in a systolic core's scratchpad, if it leaves room to work.");
  keys.add("quantised_inputs", setup.quantised_inputs,
           "Whether inputs are quantised beforehand, so that no kernel that does so is timed.");
  keys.add(
      "matmuls_only", setup.matmuls_only,
      "Whether only the experts' matmuls of an MoE layer are timed, without routing, sorting and summing.");
  keys.add("fp8_weights", setup.fp8_weights,
           "In serving, the workload's `weights` for rows in fp8 that name none.");
  keys.add("chunk_beyond_prompt", setup.chunk_beyond_prompt,
           "For servers that were configured for each load: `chunk_tokens` was one prompt, a token for each "
           "client, and this many more.")
      .between(16, 1 << 20);
  constexpr const char* as_workload = "In serving, as a workload's, for rows that give none.";
  keys.add("waves", setup.waves, as_workload).between(1, 1e6);
  keys.add("length_spread", setup.length_spread, as_workload).between(0, 0.99);
  keys.add("sent_together", setup.sent_together, as_workload).between(1, 1e6);
  keys.add("usable_memory", setup.usable_memory, as_workload).between(0.01, 1);
  keys.add("experts_in_use", setup.experts_in_use, as_workload).between(0.01, 1);
  return keys;
}

}  // namespace tcosim::study
