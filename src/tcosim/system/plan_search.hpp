#pragma once

#include "tcosim/system/outcome.hpp"

namespace tcosim {

/// Twice the chips must each do this much more to be chosen.
inline constexpr double least_doubling_gain = 1.03;

/// Throws `Infeasible` for a plan that cannot do the job.
using PlanEvaluator = std::function<Outcome(const Parallelism&)>;

/// The plans for so many chips that keep the job's pins. Only with `copies` may they hold the model more than
/// once.
std::vector<Parallelism> plans_for(const Job& job, const Chip& chip, std::int64_t chips, bool copies);

/// The plan with the most work for each chip. Unless the chips are pinned, their number doubles from the
/// least that the pins allow, until that stops paying. Throws the most telling reason if no plan is feasible.
/// A quicker `sketch` does the search, and leaves only its best few plans to `evaluate`.
Outcome search_plans(const Job& job, const Chip& chip, const PlanEvaluator& evaluate,
                     const PlanEvaluator& sketch = {});

/// Deviations above the mean of a normal distribution, for a quantile of a half or more.
double normal_quantile(double quantile);

/// The largest x from `low` to `high` with `strain(x) <= 1`, to within `precision` as a share, or to a whole
/// number if that is 0. Strain must rise with x, and be at most 1 at `low`.
double largest_within(double low, double high, double precision, const std::function<double(double)>& strain);

}  // namespace tcosim
