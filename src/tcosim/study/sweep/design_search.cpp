#include "tcosim/study/sweep/design_search.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "tcosim/study/sweep/pareto_front.hpp"

namespace tcosim::study {
namespace {

constexpr std::size_t looks_for_each_simulation = 20;
/// The fraction of the budget that is sampled at random before the search follows the best designs.
constexpr double random_share = 0.2;
/// The fractions of a batch that are neighbours of the best designs, and random designs. The rest is bred.
constexpr double stepping_share = 0.4;
constexpr double immigrant_share = 0.1;
/// Local steps skip axes with more values than this, since adjacent values are too close to be informative.
constexpr std::size_t few_values = 32;
/// How many proposals in a row may repeat known designs before `fill` gives up.
constexpr int patience = 200;

/// An evolutionary search, combined with a local search around the best designs.
class DesignSearch {
 public:
  explicit DesignSearch(const Study& study)
      : study_(study),
        budget_(study.effort()),
        batch_size_(std::clamp<std::size_t>(budget_ / 25, 8, 1024)),
        random_(study.search.value_or(SearchPlan{}).seed) {}

  std::vector<DesignResult> run(const BatchEvaluator& evaluate) {
    const std::size_t most_looks = budget_ * looks_for_each_simulation;
    while (simulated_ < budget_ && results_.size() < most_looks) {
      batch_.clear();
      propose(std::min({batch_size_, budget_ - simulated_, most_looks - results_.size()}));
      if (batch_.empty()) break;
      for (DesignResult& result : evaluate(batch_)) {
        simulated_ += result.is_simulated ? 1 : 0;
        feasible_ += result.reason.empty() ? 1 : 0;
        parents_.push_back(results_.size());
        results_.push_back(std::move(result));
      }
      order_parents();
    }
    return std::move(results_);
  }

 private:
  // Written by hand, because the standard distributions differ between libraries.
  std::size_t below(std::size_t count) { return random_() % count; }
  double fraction() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  /// A log-uniform random number from 1 to `most`.
  std::size_t of_any_scale(std::size_t most) {
    return std::min(most, static_cast<std::size_t>(std::pow(most + 1.0, fraction())));
  }

  std::size_t pool_size() const { return std::max(front_, batch_size_); }
  const KeySpace& space_of(DesignId id) const { return study_.families[id.family].space; }

  DesignId moved(DesignId id, std::size_t axis, std::size_t position) const {
    const KeySpace& space = space_of(id);
    id.variation += (position - space.position(id.variation, axis)) * space.stride(axis);
    return id;
  }

  bool offer(DesignId id) {
    const bool is_new = seen_.insert(id).second;
    if (is_new) batch_.push_back(id);
    return is_new;
  }

  template <class Draw>
  void fill(std::size_t size, Draw draw) {
    for (int misses = 0; batch_.size() < size && misses < patience;) misses = offer(draw()) ? 0 : misses + 1;
  }

  void propose(std::size_t size) {
    // Start with each family's first design, so the baseline comes first and no family is missed.
    while (batch_.size() < size && started_ < study_.families.size()) offer({started_++});
    if (simulated_ >= random_share * budget_ || results_.size() >= budget_) {
      step_from_the_best(std::llround(stepping_share * size));
      fill(size - std::llround(immigrant_share * size), [&] { return bred(); });
    }
    fill(size, [&] {
      const std::size_t family = below(study_.families.size());
      return DesignId{family, below(study_.families[family].space.size())};
    });
    // If random proposals could not fill the batch, few designs are left, so take them in order.
    while (batch_.size() < size && unswept_.family < study_.families.size()) {
      offer(unswept_);
      if (++unswept_.variation == space_of(unswept_).size()) unswept_ = {unswept_.family + 1};
    }
  }

  void step_from_the_best(std::size_t size) {
    for (std::size_t place = 0; place < parents_.size() && batch_.size() < size; ++place) {
      const DesignId id = results_[parents_[place]].id;
      if (surrounded_.contains(id)) continue;
      const KeySpace& space = space_of(id);
      const std::size_t moves = 2 * space.axes.size();
      const std::size_t first = moves == 0 ? 0 : below(moves);
      for (std::size_t move = first; move < first + moves; ++move) {
        if (batch_.size() == size) return;
        const std::size_t axis = move / 2 % space.axes.size();
        // Stepping below position 0 wraps round, and so fails the range check.
        const std::size_t position = space.position(id.variation, axis) + move % 2 * 2 - 1;
        if (position < space.axes[axis].size && space.axes[axis].size <= few_values)
          offer(moved(id, axis, position));
      }
      surrounded_.insert(id);
    }
  }

  DesignId parent() {
    const std::size_t place =
        front_ > 0 && below(4) > 0 ? below(front_) : of_any_scale(std::min(parents_.size(), pool_size())) - 1;
    return results_[parents_[place]].id;
  }

  /// Differential evolution: moves a design by a fraction of the difference between two others. Where keys
  /// must stay in balance, as compute and bandwidth must, that follows the ridge.
  DesignId shifted(DesignId id, DesignId from, DesignId to) {
    const KeySpace& space = space_of(id);
    const double part = 0.4 + 0.6 * fraction();
    for (std::size_t axis = 0; axis < space.axes.size(); ++axis) {
      const auto at = [&](DesignId design) {
        return static_cast<double>(space.position(design.variation, axis));
      };
      const auto position =
          static_cast<std::size_t>(std::llround(std::max(0.0, at(id) + part * (at(to) - at(from)))));
      id = moved(id, axis, std::min(position, space.axes[axis].size - 1));
    }
    return id;
  }

  DesignId bred() {
    DesignId child = parent();
    const KeySpace& space = space_of(child);
    if (space.axes.empty()) return child;
    const auto good_one = [&] {
      return results_[parents_[below(std::min(parents_.size(), pool_size()))]].id;
    };
    if (const DesignId from = good_one(), to = good_one();
        from.family == child.family && to.family == child.family && below(2) == 0)
      return shifted(child, from, to);
    std::size_t changes = 1 + below(2);
    if (const DesignId mate = parent(); mate.family == child.family && mate != child && below(2) == 0) {
      for (std::size_t axis = 0; axis < space.axes.size(); ++axis)
        if (below(2) == 0) child = moved(child, axis, space.position(mate.variation, axis));
      --changes;
    }
    for (; changes > 0; --changes) {
      const std::size_t axis = below(space.axes.size());
      const std::size_t last = space.axes[axis].size - 1;
      const std::size_t position = space.position(child.variation, axis);
      const std::size_t step = of_any_scale(last);
      child = moved(child, axis,
                    below(2) == 0 ? std::min(last, position + step) : position - std::min(position, step));
    }
    return child;
  }

  /// Sorts parents best first; for a Pareto goal, the front comes first, shuffled. While few designs are
  /// feasible, the least infeasible ones fill the pool.
  void order_parents() {
    std::ranges::stable_sort(parents_, std::greater{}, [&](std::size_t i) {
      return results_[i].reason.empty() ? results_[i].score.perf_per_tco() : -results_[i].excess;
    });
    parents_.resize(std::min(parents_.size(), std::max(feasible_, batch_size_)));
    if (study_.search.value_or(SearchPlan{}).goal != Goal::Pareto) return;
    mark_front(results_);
    front_ = parents_.size() - std::ranges::stable_partition(parents_, [&](std::size_t i) {
                                 return results_[i].is_on_front;
                               }).size();
    for (std::size_t left = front_; left > 1; --left) std::swap(parents_[left - 1], parents_[below(left)]);
  }

  const Study& study_;
  std::size_t budget_;
  std::size_t batch_size_;
  std::mt19937_64 random_;
  std::vector<DesignResult> results_;
  std::size_t simulated_ = 0;
  std::size_t feasible_ = 0;
  /// Indices in `results_` of the designs to breed from, and how many of them are on the Pareto front.
  std::vector<std::size_t> parents_;
  std::size_t front_ = 0;
  std::vector<DesignId> batch_;
  std::set<DesignId> seen_;
  /// Designs whose neighbours have all been proposed.
  std::set<DesignId> surrounded_;
  std::size_t started_ = 0;
  DesignId unswept_;
};

}  // namespace

std::vector<DesignResult> search_designs(const Study& study, const BatchEvaluator& evaluate) {
  return DesignSearch(study).run(evaluate);
}

}  // namespace tcosim::study
