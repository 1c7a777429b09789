#include "tcosim/study/calibration/schedule_sets.hpp"

#include <cmath>
#include <map>

#include "tcosim/study/calibration/score.hpp"

namespace tcosim::study {
namespace {

/// A schedule weighs as its speed to this power, so one that takes a quarter longer weighs a quarter as much.
constexpr double speed_emphasis = 6;
/// The share of a problem's common error that is discounted. The rest keeps the times themselves right.
constexpr double discounted_share = 0.7;

}  // namespace

ScheduleSets::ScheduleSets(std::span<MeasurementSet::Case* const> cases)
    : cases_(cases), weights_(cases.size(), 1) {
  std::map<std::pair<GroupKey, kernel::Sizes>, std::vector<std::size_t>> by_problem;
  for (std::size_t row = 0; row < cases.size(); ++row)
    if (const KernelCall& call = cases[row]->call(); !call.pins.empty())
      by_problem[{group_of(*cases[row]), call.op.sizes}].push_back(row);
  for (auto& [problem, rows] : by_problem) {
    if (rows.size() == 1) continue;
    double total = 0;
    for (const std::size_t row : rows) {
      weights_[row] = std::pow(cases[row]->measured(), -speed_emphasis);
      total += weights_[row];
    }
    for (const std::size_t row : rows) weights_[row] *= static_cast<double>(rows.size()) / total;
    problems_.push_back(std::move(rows));
  }
}

void ScheduleSets::discount_common_errors(std::span<double> errors) const {
  for (const std::vector<std::size_t>& rows : problems_) {
    double common = 0;
    for (const std::size_t row : rows) {
      errors[row] = cases_[row]->predicted() / cases_[row]->measured() - 1;
      common += weights_[row] * errors[row] / static_cast<double>(rows.size());
    }
    // A row that cannot run with these constants has no error to share.
    if (!std::isfinite(common)) continue;
    for (const std::size_t row : rows) errors[row] -= discounted_share * common;
  }
}

}  // namespace tcosim::study
