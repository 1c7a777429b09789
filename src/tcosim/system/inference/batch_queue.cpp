#include "tcosim/system/inference/batch_queue.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/support/base/solve.hpp"

namespace tcosim::system {
namespace {

constexpr double least_load = 1e-6;
constexpr double precision = 1e-6;
constexpr double negligible = 1e-9;

}  // namespace

BatchQueue::BatchQueue(double batch, double load)
    : batch_(batch), arrivals_(batch * load), decay_(batch * queue_decay(load)) {}

double BatchQueue::share_beyond(double wait) const {
  // A sample that arrives at the fraction u of a cycle, behind k full batches, waits for 1 - u + k. It finds
  // k of them with a chance of at most exp(-decay (k - u)).
  const double kingman = wait < 1 ? 1 - wait - std::expm1(-decay_ * wait) / decay_
                                  : -std::exp(-decay_ * (wait - 1)) * std::expm1(-decay_) / decay_;
  // Near a full load the other bound counts each overflow many times, and its sum hardly converges.
  if (kingman < negligible || decay_ * (1 - arrivals_ / batch_) < 1) return kingman;
  const double whole = std::floor(wait);
  return std::min(kingman, overflow_bound(whole, wait - whole, kingman));
}

/// The light-load bound on the share that waits over `whole + part`. The sum stops once it reaches `enough`.
double BatchQueue::overflow_bound(double whole, double part, double enough) const {
  // The share of all samples that arrive between two fractions of a cycle, and find so many full batches
  // made of the arrivals since `back` cycles ago.
  const auto behind = [&](double full, double back, double from, double to) {
    const auto excess = [&](double at) {
      return poisson_excess(arrivals_ * (back + at), batch_ * (back + full));
    };
    return from < to ? (excess(to) - excess(from)) / arrivals_ : 0;
  };
  double sum = whole == 0 ? 1 - part : 0;
  double before = 0;
  for (int back = 0; sum < enough; ++back) {
    const double term =
        (whole > 0 ? behind(whole, back, 0, 1 - part) : 0) + behind(whole + 1, back, 1 - part, 1);
    sum += term;
    if (back > 0 && term <= before && term <= precision * sum) break;
    before = term;
  }
  return sum;
}

double BatchQueue::wait_at(double quantile) const {
  const double longest = 2 - std::log1p(-quantile) / decay_;
  return largest_within(quantile, longest, precision,
                        [&](double wait) { return 1 + (1 - quantile) - share_beyond(wait); });
}

double BatchQueue::mean_wait() const {
  // Spitzer's sum gives the mean number of samples that a batch leaves behind. Where it would take thousands
  // of terms, Kingman's bound is within a tenth.
  double left_behind = 1 / std::expm1(decay_ / batch_);
  if (decay_ * (1 - arrivals_ / batch_) > 0.01) {
    left_behind = 0;
    for (int cycles = 1;; ++cycles) {
      const double term = poisson_excess(arrivals_ * cycles, batch_ * cycles) / cycles;
      left_behind += term;
      if (term <= precision * left_behind) break;
    }
  }
  // By Little's law, beside the half cycle until the next start.
  return 0.5 + left_behind / arrivals_;
}

double BatchQueue::highest_load(double batch, double wait, double quantile) {
  if (wait < quantile) return 0;
  const auto strain = [&](double load) {
    return BatchQueue(batch, load).share_beyond(wait) / (1 - quantile);
  };
  return largest_within(least_load, most_load, precision, strain);
}

}  // namespace tcosim::system
