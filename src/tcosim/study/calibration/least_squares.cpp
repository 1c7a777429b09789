#include "tcosim/study/calibration/least_squares.hpp"

#include <array>
#include <cmath>

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace tcosim::study {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;

/// The size of residual at which the loss turns from quadratic to linear.
constexpr double noise = 0.04;
/// Simulated times have small jumps and kinks, so successive iterations cycle through these finite-difference
/// steps.
constexpr std::array difference_steps{0.05, -0.1, 0.2, -0.04};
constexpr double longest_step = 0.7;
/// Moving a whole range away from the prior costs as much as this error in one residual of weight 1.
constexpr double prior_weight = 0.15;
constexpr std::size_t most_iterations = 48;
constexpr double first_damping = 0.02;
constexpr int most_tries = 5;
constexpr double least_gain = 1e-3;

std::span<double> span_of(ArrayXd& array) { return {array.data(), static_cast<std::size_t>(array.size())}; }

class Solver {
 public:
  Solver(FitProblem& problem, std::span<const FitParameter> parameters, std::span<const double> weights)
      : problem_(problem),
        weights_(Eigen::Map<const ArrayXd>(weights.data(), std::ssize(weights))),
        residuals_(weights_.size()) {
    const auto logs = [&](double FitParameter::* member) {
      return ArrayXd(ArrayXd::NullaryExpr(std::ssize(parameters),
                                          [&](Index i) { return std::log(parameters[i].*member); }));
    };
    low_ = logs(&FitParameter::low);
    high_ = logs(&FitParameter::high);
    prior_ = logs(&FitParameter::prior);
    stiffness_ = 2 * prior_weight / (high_ - low_).square().max(1e-6);
    at_ = logs(&FitParameter::value).max(low_).min(high_);
    choose();
  }

  MatrixXd slopes(double wanted) {
    MatrixXd slopes(residuals_.size(), at_.size());
    for (Index i = 0; i < at_.size(); ++i) {
      const double step = at_[i] + wanted > high_[i] || at_[i] + wanted < low_[i] ? -wanted : wanted;
      ArrayXd moved = at_;
      moved[i] += step;
      set(moved);
      ArrayXd residuals = residuals_;
      problem_.evaluate(span_of(residuals), i);
      slopes.col(i) = (residuals - residuals_) / step;
    }
    set(at_);
    return slopes;
  }

  ArrayXd solve() {
    ArrayXd best = at_;
    double least = loss(at_, residuals_);
    for (std::size_t iteration = 0, poor = 0; iteration < most_iterations && poor < difference_steps.size();
         ++iteration) {
      if (improve(difference_steps[iteration % difference_steps.size()])) choose();
      const double now = loss(at_, residuals_);
      poor = now > least * (1 - least_gain) ? poor + 1 : 0;
      if (now >= least) continue;
      least = now;
      best = at_;
    }
    at_ = best;
    choose();
    return at_.exp();
  }

 private:
  void set(const ArrayXd& point) {
    ArrayXd values = point.exp();
    problem_.set(span_of(values));
  }

  void choose() {
    set(at_);
    problem_.choose(span_of(residuals_));
  }

  double loss(const ArrayXd& point, const ArrayXd& residuals) const {
    return (weights_ * ((residuals.square() + noise * noise).sqrt() - noise)).sum() +
           (stiffness_ * (point - prior_).square()).sum() / 2;
  }

  /// Takes one damped step with the discrete choices frozen. Returns whether it found one that lowers the
  /// loss.
  bool improve(double difference_step) {
    const MatrixXd jacobian = slopes(difference_step);
    const ArrayXd robust = weights_ / (residuals_.square() + noise * noise).sqrt();
    ArrayXd gradient =
        (jacobian.transpose() * (robust * residuals_).matrix()).array() + stiffness_ * (at_ - prior_);
    MatrixXd curvature = jacobian.transpose() * robust.matrix().asDiagonal() * jacobian;
    curvature.diagonal() += stiffness_.matrix();
    for (Index i = 0; i < at_.size(); ++i) {
      const bool presses = (at_[i] <= low_[i] && gradient[i] > 0) || (at_[i] >= high_[i] && gradient[i] < 0);
      if (!presses) continue;
      // The gradient pushes this parameter past its bound, so hold it there.
      curvature.row(i).setZero();
      curvature.col(i).setZero();
      curvature(i, i) = 1;
      gradient[i] = 0;
    }
    for (int tries = 0; tries < most_tries; ++tries, damping_ *= 8) {
      MatrixXd damped = curvature;
      damped.diagonal() = damped.diagonal().array() * (1 + damping_) + damping_;
      const ArrayXd step = damped.ldlt().solve(-gradient.matrix()).array();
      const ArrayXd next = (at_ + step.max(-longest_step).min(longest_step)).max(low_).min(high_);
      set(next);
      ArrayXd residuals = residuals_;
      problem_.evaluate(span_of(residuals), std::nullopt);
      if (loss(next, residuals) >= loss(at_, residuals_)) continue;
      at_ = next;
      damping_ /= 4;
      return true;
    }
    damping_ = first_damping;
    return false;
  }

  FitProblem& problem_;
  ArrayXd weights_;
  ArrayXd residuals_;
  ArrayXd low_;
  ArrayXd high_;
  ArrayXd prior_;
  ArrayXd stiffness_;
  ArrayXd at_;
  double damping_ = first_damping;
};

}  // namespace

std::vector<double> sensitivities(FitProblem& problem, std::span<const FitParameter> parameters,
                                  std::size_t residuals) {
  const Eigen::VectorXd sizes = Solver(problem, parameters, std::vector<double>(residuals, 1))
                                    .slopes(difference_steps[0])
                                    .colwise()
                                    .norm() /
                                std::sqrt(residuals);
  return {sizes.begin(), sizes.end()};
}

void fit(FitProblem& problem, std::span<FitParameter> parameters, std::span<const double> weights) {
  const ArrayXd values = Solver(problem, parameters, weights).solve();
  for (Index i = 0; i < values.size(); ++i) parameters[i].value = values[i];
}

}  // namespace tcosim::study
