#include "tcosim/system/inference/batch_search.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>
#include <tuple>

#include "tcosim/workload/job/workload.hpp"

namespace tcosim::system {
namespace {

/// Throughputs that are closer than this count as level.
constexpr double least_gain = 1.03;
/// Throughput between two sizes is assumed to exceed the better of the two by at most this factor.
constexpr double most_rise = 1.15;
/// Candidate batches differ by at least one part in this many.
constexpr std::int64_t finest_step = 16;

class BatchSearch {
 public:
  explicit BatchSearch(const std::function<Feasible<BatchTrial>(std::int64_t)>& run) : run_(run) {}

  std::int64_t search() {
    double to_beat = 0;
    for (std::int64_t batch = 1, level = 0; batch <= workload::batch_limit && level < 2; batch *= 2) {
      const bool delivers = try_batch(batch) > 0;
      if (batch > 1) add_gap(batch / 2, batch);
      if (!delivers) break;
      const double throughput = trials_.at(batch).throughput;
      level = throughput >= to_beat ? 0 : level + 1;
      if (level == 0) to_beat = throughput * least_gain;
    }
    while (!gaps_.empty() && std::get<0>(gaps_.top()) > most_) {
      const auto [bound, low, high] = gaps_.top();
      gaps_.pop();
      const std::int64_t middle = std::midpoint(low, high);
      try_batch(middle);
      add_gap(low, middle);
      add_gap(middle, high);
    }
    return best_;
  }

 private:
  double try_batch(std::int64_t batch) {
    Feasible<BatchTrial> tried = run_(batch);
    // A smaller batch may still do, as when this one draws more than the TDP.
    const BatchTrial& trial = trials_[batch] =
        tried ? std::move(*tried) : BatchTrial{0, [](std::int64_t /*batch*/) { return 0.0; }};
    const double delivered = trial.delivered(batch);
    if (delivered > most_) std::tie(most_, best_) = std::pair{delivered, batch};
    return delivered;
  }

  /// Queues the sizes between two that have run, by the most that any of them could deliver.
  void add_gap(std::int64_t low, std::int64_t high) {
    const BatchTrial& below = trials_.at(low);
    const auto [least, most] = std::minmax(below.throughput, trials_.at(high).throughput);
    if (high - low < 2 || (high - low) * finest_step < 2 * low || most < least * least_gain) return;
    gaps_.emplace(std::min(below.delivered(high - 1), most * most_rise), low, high);
  }

  const std::function<Feasible<BatchTrial>(std::int64_t)>& run_;
  std::map<std::int64_t, BatchTrial> trials_;
  std::priority_queue<std::tuple<double, std::int64_t, std::int64_t>> gaps_;
  std::int64_t best_ = 1;
  double most_ = 0;
};

}  // namespace

std::int64_t best_batch(const std::function<Feasible<BatchTrial>(std::int64_t batch)>& run) {
  return BatchSearch(run).search();
}

}  // namespace tcosim::system
