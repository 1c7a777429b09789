#include "tcosim/study/calibration/training_rows.hpp"

namespace tcosim::study {

void read_training(const Cells& cells, KernelCall& call) {
  call.work = hardware::WorkKind::Training;
  call.software = cells.text("software");
  Settings& keys = call.keys = {cells.reference("model")};
  const auto add = [&](const std::string& key, std::string text) {
    keys.push_back({key, std::move(text), keys[0].where, keys[0].where});
  };
  add("task", "train");
  for (const std::string key : {"chips", "batch", "sequence"}) add(key, std::to_string(cells.count(key)));
  for (const std::string key : {"tensor_parallel", "pipeline_parallel", "context_parallel", "expert_parallel",
                                "micro_batch", "interleave"})
    if (!cells.text(key).empty()) add(key, std::to_string(cells.count(key)));
  for (const char* key :
       {"dtype", "sharding", "recompute", "recomputed_layers", "pipeline_schedule", "context_method",
        "sequence_parallel", "fused_attention", "tensor_overlap", "expert_overlap", "offload", "host_memory",
        "optimiser_bytes", "gradient_bytes", "usable_memory"})
    if (!cells.text(key).empty()) keys.push_back(cells.reference(key));
}

}  // namespace tcosim::study
