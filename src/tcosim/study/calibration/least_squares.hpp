#pragma once

#include <optional>
#include <span>
#include <vector>

namespace tcosim::study {

/// Residuals that depend on bounded, positive parameters, and on discrete choices that stay frozen between
/// calls of `choose`.
class FitProblem {
 public:
  virtual ~FitProblem() = default;

  virtual void set(std::span<const double> values) = 0;
  /// Remakes the discrete choices for the current values, and writes all residuals.
  virtual void choose(std::span<double> residuals) = 0;
  /// Writes all residuals or, if `changed` is set, at least those that depend on that parameter.
  virtual void evaluate(std::span<double> residuals, std::optional<std::size_t> changed) = 0;
};

struct FitParameter {
  double value;
  double low;
  double high;
  /// The value that regularisation pulls towards, where the residuals leave the parameter free.
  double prior;
};

/// For each parameter, the RMS derivative of the residuals with respect to its logarithm.
std::vector<double> sensitivities(FitProblem& problem, std::span<const FitParameter> parameters,
                                  std::size_t residuals);

/// Levenberg-Marquardt on the parameters' logarithms, with one weight for each residual. The loss is
/// quadratic in small residuals and linear in large ones, so outliers count for little. It updates each
/// `value`, and leaves the problem set to them.
void fit(FitProblem& problem, std::span<FitParameter> parameters, std::span<const double> weights);

}  // namespace tcosim::study
