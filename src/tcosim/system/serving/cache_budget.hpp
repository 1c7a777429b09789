#pragma once

#include "tcosim/system/serving/pass_times.hpp"
#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// The memory of one rank's fullest chip: weights, the server's reserves, activations and the paged KV cache.
class CacheBudget {
 public:
  /// `models` are the model and any draft model, which must outlive this. A chip holds its layers' KV cache
  /// for all the `lanes` of its pipeline, so a lane's requests count that many times.
  CacheBudget(const workload::Job& job, const GraphRunner& runner, const workload::Mesh& plan, Role role,
              std::vector<const PassTimes*> models, double lanes);

  /// The token budget. Unless the job gives one, it is the server's, halved until its reserve leaves the
  /// cache as much.
  std::int64_t chunk_tokens() const { return chunk_tokens_; }

  /// The pages of a request of this length, with any recurrent state.
  Bytes of_request(double tokens) const;
  /// What a prefix of this length takes if requests share it. Windows and recurrent state are never shared.
  Bytes of_prefix(double tokens) const { return each_shared_token_ * tokens; }
  /// The size of the cache while so many requests run: in the first memory, and with what far memory adds.
  Bytes near_room(double requests) const;
  Bytes room(double requests) const { return near_room(requests) + far_.cache_room(); }
  const FarPlacement& far() const { return far_; }
  /// What one lane's pass reads from far memory, if its requests have this mean length.
  Bytes far_cache(double requests, double tokens) const;
  MemoryUse use(Bytes cache, double requests) const;

  /// The memory in use with so many like requests, whose progress is evenly spread.
  MemoryUse steady_use(double requests, double prompt_tokens, double output_tokens) const;
  bool fits(const MemoryUse& use) const { return use.total() <= usable_; }

 private:
  Bytes activations(double requests) const;
  WeightsByUse all_weights() const;

  const engine::Server& server_;
  Role role_;
  std::vector<const PassTimes*> models_;
  double lanes_;
  Bytes usable_;
  Bytes reserve_;
  Bytes each_token_;
  Bytes each_request_;
  Bytes each_shared_token_;
  /// Speculation keeps a recurrent state for each token that it proposes, to go back to.
  Bytes snapshots_;
  /// The most tokens that one request brings to an iteration.
  double request_tokens_;
  double shared_tokens_;
  std::int64_t chunk_tokens_;
  /// The last two answers of `of_request`, which a replay asks for each request's first and last size.
  mutable std::array<std::pair<double, Bytes>, 2> recent_{{{-1, {}}, {-1, {}}}};
  WeightsByUse weights_;
  FarPlacement far_;
};

/// SGLang sets aside this share of the answers to come after a preemption, and the second in the long run.
inline constexpr double first_answer_share = 0.7;
inline constexpr double least_answer_share = 0.098;

}  // namespace tcosim::system
