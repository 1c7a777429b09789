#pragma once

#include <cstdint>

#include "tcosim/engine/libraries/rule.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::engine {

/// What a training framework overlaps and offloads, and what that costs. The defaults are those of an ideal
/// one. `trainer_keys` documents each member.
struct Trainer {
  bool overlaps_tensor = true;
  bool overlaps_experts = true;
  bool has_dualpipe = true;
  bool offloads = true;
  bool recomputes_mlp = false;
  double tensor_pieces = 4;
  double hidden_exchange = 1;
  std::int64_t collective_cores = 0;
  double gradient_bytes = 4;
  Seconds each_kernel;
  Seconds each_exchange;
  Seconds each_step;
};

Keys trainer_keys(Trainer& trainer);

using TrainerRule = Entry<Trainer>;

}  // namespace tcosim::engine
