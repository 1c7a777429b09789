#pragma once

#include <functional>
#include <span>

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/store/result_store.hpp"
#include "tcosim/study/sweep/design_order.hpp"

namespace tcosim::study {

/// Sorts the feasible designs, and moves any that are not to the others.
void rank(Ranking& ranking);

/// Evaluates designs in parallel, ranks them, and replays those that lead. One kernel cache serves all its
/// calls.
class Ranker {
 public:
  /// Called with each result as it is found, from any thread.
  using Observer = std::function<void(const DesignResult&)>;

  /// `jobs` is the number of threads, or 0 for all cores. The cache keeps the kernels of about `cores` kinds
  /// of core for each. `store` may be null, and must otherwise outlive the ranker.
  Ranker(int jobs, std::size_t cores, ResultStore* store = nullptr);

  int threads() const { return threads_; }
  ResultStore& store() { return store_; }
  const std::shared_ptr<system::KernelCache>& cache() const { return cache_; }
  /// How many simulations were new to the store. Replays, and runs at other speeds, do not count.
  std::size_t simulated() const { return simulated_; }

  std::vector<DesignResult> evaluate(const Study& study, std::span<const DesignId> designs,
                                     const Observer& observe = {},
                                     system::Scrutiny scrutiny = system::Scrutiny::Screened);
  /// Evaluates the study's whole search if it has one, or else the shard's designs.
  std::vector<DesignResult> evaluate(const Study& study, Shard shard, const Observer& observe = {});
  /// Ranks all of a study by the closed form, or by a sketch of it if the study is large.
  Ranking screen(const Study& study, const Observer& observe = {});
  /// Gives the whole closed form to the sketched designs that could be among the best ten, to each entry's
  /// best, and to those on the Pareto front, and ranks again.
  void refine_sketches(const Study& study, Ranking& ranking, const Observer& observe = {});

  /// Replays the leaders, the baseline and the winner's rivals, and ranks again. A replay may lower a leader,
  /// so this goes on until those that lead have all been replayed.
  void replay_leaders(const Study& study, Ranking& ranking, const Observer& observe = {});
  /// Ranks only these designs, and replays all those near the best.
  Ranking rank_with_winner_replayed(const Study& study, std::span<const DesignId> designs);

 private:
  /// Replays the designs at the places that `choose` gives and ranks again, until it gives no new one.
  void replay(const Study& study, Ranking& ranking, const std::function<std::vector<std::size_t>()>& choose,
              const Observer& observe);

  std::optional<ResultStore> own_store_;
  ResultStore& store_;
  int threads_;
  std::shared_ptr<system::KernelCache> cache_;
  std::size_t simulated_ = 0;
};

}  // namespace tcosim::study
