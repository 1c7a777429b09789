#pragma once

namespace tcosim::system {

/// Samples that arrive at random (Poisson) at a server that starts a batch of up to `batch` samples once in
/// every cycle. A sample waits for the next start, and if that batch is full, for a later one. Times are in
/// cycles, and the load is the mean arrivals in a cycle over the batch.
///
/// A wait's tail is the lesser of two upper bounds. Kingman's is close under a heavy load, and the sum of the
/// chances that each of the last cycles overflowed is close under a light one.
///
/// Example: with a batch of 64, 99% of samples wait under 1 cycle at a load of 0.85, and under 2 at 0.97.
class BatchQueue {
 public:
  /// Loads stay under this, so that queues stay short however loose the target is.
  static constexpr double most_load = 0.99;

  /// `load` must be above 0, and at most `most_load`.
  BatchQueue(double batch, double load);

  /// The share of samples that wait longer than this for their batch to start.
  double share_beyond(double wait) const;
  double wait_at(double quantile) const;
  double mean_wait() const;

  /// The highest load at which this quantile of the samples waits no longer than `wait`; 0 if there is none.
  static double highest_load(double batch, double wait, double quantile);

 private:
  double overflow_bound(double whole, double part, double enough) const;

  double batch_;
  double arrivals_;
  /// The chance of finding k full batches ahead falls as exp(-decay k).
  double decay_;
};

}  // namespace tcosim::system
