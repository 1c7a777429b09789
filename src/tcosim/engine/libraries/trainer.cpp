#include "tcosim/engine/libraries/trainer.hpp"

namespace tcosim::engine {

Keys trainer_keys(Trainer& trainer) {
  Keys keys;
  keys.add("overlaps_tensor", trainer.overlaps_tensor,
           "Whether it runs tensor-parallel collectives under their matmuls.");
  keys.add("tensor_pieces", trainer.tensor_pieces, "The pieces in which it does so; one of them is exposed.")
      .between(1, 64);
  keys.add("overlaps_experts", trainer.overlaps_experts,
           "Whether it runs one micro-batch's dispatch and combine under another's opposite pass.");
  keys.add("hidden_exchange", trainer.hidden_exchange, "The most of those that this hides.")
      .between(0, 1)
      .fitted(0.1, 1);
  keys.add("has_dualpipe", trainer.has_dualpipe,
           "Whether its pipelines can run both ways at once, as in DualPipe.");
  keys.add("collective_cores", trainer.collective_cores,
           "The SIMT cores that a collective holds while it overlaps other work; at most half of them. "
           "Systolic chips send by DMA.")
      .between(0, 1024);
  keys.add("offloads", trainer.offloads,
           "Whether it can keep activations and the optimiser's state in the host's memory.");
  keys.add(
      "recomputes_mlp", trainer.recomputes_mlp,
      "Whether it recomputes at least as much as `recompute: mlp` does, unless the workload names a level.");
  keys.add("gradient_bytes", trainer.gradient_bytes, "The default of the workload's key.").between(1, 8);
  keys.add("each_kernel", trainer.each_kernel, "us",
           "What each launch of a pass waits for the host, on average.")
      .between(0, 1)
      .fitted(1e-7, 1e-3);
  keys.add("each_exchange", trainer.each_exchange, "us",
           "What each pass through an MoE layer waits for the host to learn the experts' loads.")
      .between(0, 1)
      .fitted(1e-5, 2e-2);
  keys.add("each_step", trainer.each_step, "ms",
           "What each step waits for: its data, the gradients' norm and the loss.")
      .between(0, 100)
      .fitted(1e-3, 2);
  return keys;
}

}  // namespace tcosim::engine
