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
  /// Makes the choices again for the present values, and writes all residuals.
  virtual void choose(std::span<double> residuals) = 0;
  /// Writes all residuals, or at least those on which the one `changed` parameter bears.
  virtual void evaluate(std::span<double> residuals, std::optional<std::size_t> changed) = 0;
};

struct FitParameter {
  double value;
  double low;
  double high;
  /// Where it is drawn to, as far as the residuals leave it free.
  double prior;
};

/// For each parameter, the root mean square of the residuals' slopes against its logarithm.
std::vector<double> sensitivities(FitProblem& problem, std::span<const FitParameter> parameters,
                                  std::size_t residuals);

/// Levenberg-Marquardt on the parameters' logarithms, with one weight for each residual. The loss is
/// quadratic in small residuals and linear in large ones, so outliers count for little. It updates each
/// `value`, and leaves the problem set to them.
void fit(FitProblem& problem, std::span<FitParameter> parameters, std::span<const double> weights);

}  // namespace tcosim::study
