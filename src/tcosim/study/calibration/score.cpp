#include "tcosim/study/calibration/score.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include <fmt/format.h>

#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::study {
namespace {

constexpr std::size_t worst_count = 10;

/// The values' ranks, centred on zero. Ties get the mean of their ranks.
std::vector<double> ranks(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> result;
  for (const double value : values) {
    const auto equal = std::ranges::equal_range(sorted, value);
    result.push_back(static_cast<double>((equal.begin() - sorted.begin()) - (sorted.end() - equal.end())) /
                     2);
  }
  return result;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Catalogue names ignore letter case, and paths do not.
std::string canonical(CatalogueKind catalogue_kind, const std::string& name) {
  return in_catalogue(catalogue_kind, name) ? lower_case(name) : name;
}

std::optional<double> ttft_error(std::span<MeasurementSet::Case* const> cases, const GroupKey& key) {
  if (key.work != hardware::WorkKind::Serving) return std::nullopt;
  std::vector<double> predicted;
  std::vector<double> measured;
  for (const MeasurementSet::Case* each : cases) {
    if (const std::optional<double> ttft = each->measured_ttft();
        ttft && each->runs() && group_of(*each) == key) {
      predicted.push_back(each->prediction.ttft.value);
      measured.push_back(*ttft);
    }
  }
  return measured.empty() ? std::nullopt : std::optional(score(predicted, measured).median);
}

}  // namespace

Errors score(std::span<const double> predicted, std::span<const double> measured) {
  Errors errors{measured.size()};
  std::vector<double> sizes;
  const auto count = static_cast<double>(measured.size());
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const double error = predicted[i] / measured[i] - 1;
    sizes.push_back(std::abs(error));
    errors.mean += sizes.back() / count;
    errors.bias += error / count;
  }
  std::ranges::sort(sizes);
  errors.median = (sizes[(sizes.size() - 1) / 2] + sizes[sizes.size() / 2]) / 2;
  errors.p90 = sizes[sizes.size() * 9 / 10];
  const std::vector<double> x = ranks(predicted);
  const std::vector<double> y = ranks(measured);
  if (const double spread = std::sqrt(dot(x, x) * dot(y, y)); spread > 0)
    errors.rank_correlation = dot(x, y) / spread;
  return errors;
}

GroupKey group_of(const MeasurementSet::Case& each) {
  const KernelCall& call = each.call();
  // Steps of training are few, so all dense models are one group, and all MoE models another.
  const bool trains = call.work == hardware::WorkKind::Training;
  const bool has_experts =
      each.job && each.job->model.transformer && each.job->model.transformer->experts() > 0;
  return {call.work,
          canonical(CatalogueKind::Setup, call.source),
          canonical(CatalogueKind::Chip, call.chip),
          call.dtype,
          call.keys.empty() || trains ? "" : canonical(CatalogueKind::Model, call.keys.front().text),
          trains ? (has_experts ? "MoE" : "dense") : call.variant};
}

std::map<GroupKey, Errors> score_groups(std::span<MeasurementSet::Case* const> cases,
                                        double (MeasurementSet::Case::*value)() const) {
  std::map<GroupKey, std::pair<std::vector<double>, std::vector<double>>> times;
  for (const MeasurementSet::Case* each : cases) {
    if (!each->runs()) continue;
    auto& [predicted, measured] = times[group_of(*each)];
    predicted.push_back((each->*value)());
    measured.push_back(each->measured());
  }
  std::map<GroupKey, Errors> groups;
  for (const auto& [key, both] : times) groups[key] = score(both.first, both.second);
  return groups;
}

Validation validate(std::span<const KernelTable> tables, const hardware::ChipDescription* chip,
                    bool is_detailed) {
  MeasurementSet measurements(tables, chip);
  if (is_detailed) measurements.use_detailed_engine();
  const std::vector<MeasurementSet::Case*> cases = measurements.all();
  MeasurementSet::choose(cases);

  Validation validation;
  const auto rooflines = score_groups(cases, &MeasurementSet::Case::roofline);
  for (const auto& [key, errors] : score_groups(cases))
    validation.groups.push_back({key, errors, rooflines.at(key), ttft_error(cases, key)});
  for (const MeasurementSet::Case* each : cases) {
    const Csv& csv = each->table->csv;
    const Prediction& prediction = each->prediction;
    (each->runs() ? validation.worst : validation.unpredicted)
        .push_back({csv.where(csv.rows[each->row], 0), each->call().chip + " " + describe(each->call()),
                    each->call().work, each->measured(), each->predicted(), prediction.note});
    if (!each->runs()) continue;
    Validation::Group& group =
        *std::ranges::lower_bound(validation.groups, group_of(*each), {}, &Validation::Group::key);
    if (group.points.empty() || !prediction.trust.is_validated) group.trust = prediction.trust;
    group.points.emplace_back(each->measured(), each->predicted());
  }
  std::ranges::stable_sort(validation.worst, std::greater{}, [](const Validation::Miss& miss) {
    return std::abs(std::log(miss.predicted / miss.measured));
  });
  validation.worst.resize(std::min(validation.worst.size(), worst_count));
  return validation;
}

}  // namespace tcosim::study
