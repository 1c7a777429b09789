#include "tcosim/validate/score.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include <fmt/format.h>

#include "tcosim/base/catalogue.hpp"

namespace tcosim {
namespace {

constexpr std::size_t worst_count = 10;

/// Centred on zero. Equal values share the mean of their ranks.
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

std::vector<Seconds> measured_times(const Csv& table) {
  const int column = table.find("measured_us");
  if (column < 0)
    throw InputError(table.where(table.header, 0), "the table has no column 'measured_us'",
                     "`tcosim predict` needs none");
  std::vector<Seconds> times;
  for (const CsvRow& row : table.rows) {
    times.emplace_back(table.number(row, column, false) * 1e-6);
    if (times.back().value <= 0)
      throw InputError(table.where(row, column), "in the column 'measured_us', a time must be positive");
  }
  return times;
}

std::string describe(const KernelCall& call) {
  std::string text = fmt::format("{} {} {}", call.chip, name_of(call.dtype), call.op.kernel);
  for (const Sizes& numbers : {call.op.sizes, call.pins})
    for (const auto& [name, value] : numbers) text += fmt::format(" {}={}", name, value);
  return text;
}

/// Catalogue names ignore letter case, and paths do not.
std::string canonical(Shelf shelf, const std::string& name) {
  return in_catalogue(shelf, name) ? lower_case(name) : name;
}

}  // namespace

Errors score(std::span<const double> predicted, std::span<const double> measured) {
  Errors errors;
  std::vector<double> sizes;
  const auto count = static_cast<double>(measured.size());
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const double error = predicted[i] / measured[i] - 1;
    sizes.push_back(std::abs(error));
    errors.mean += sizes.back() / count;
    errors.bias += error / count;
  }
  std::ranges::sort(sizes);
  errors.p90 = sizes[sizes.size() * 9 / 10];
  const std::vector<double> x = ranks(predicted);
  const std::vector<double> y = ranks(measured);
  if (const double spread = std::sqrt(dot(x, x) * dot(y, y)); spread > 0)
    errors.rank_correlation = dot(x, y) / spread;
  return errors;
}

Validation validate(const std::vector<KernelTable>& tables) {
  struct Times {
    std::vector<double> predicted;
    std::vector<double> roofline;
    std::vector<double> measured;
  };
  std::vector<std::vector<Seconds>> measured(tables.size());
  std::ranges::transform(tables, measured.begin(), measured_times, &KernelTable::csv);

  Validation validation;
  std::map<std::tuple<std::string, std::string, std::string, ElementType>, Times> groups;
  for (std::size_t id = 0; id < tables.size(); ++id) {
    const KernelTable& table = tables[id];
    const std::vector<Prediction> predictions = predict(table);
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      const KernelCall& call = table.calls[row];
      const Prediction& prediction = predictions[row];
      (prediction.note.empty() ? validation.worst : validation.unpredicted)
          .push_back(
              {table.csv.where(table.csv.rows[row], 0), describe(call), measured[id][row], prediction});
      if (!prediction.note.empty()) continue;
      Times& times = groups[{call.work, canonical(Shelf::Setup, call.source),
                             canonical(Shelf::Chip, call.chip), call.dtype}];
      times.predicted.push_back(prediction.time.value);
      times.roofline.push_back(prediction.roofline.value);
      times.measured.push_back(measured[id][row].value);
    }
  }
  for (const auto& [key, times] : groups) {
    const auto& [work, source, chip, dtype] = key;
    validation.groups.push_back({work, source, chip, dtype, times.measured.size(),
                                 score(times.predicted, times.measured),
                                 score(times.roofline, times.measured)});
  }
  std::ranges::stable_sort(validation.worst, std::greater{}, [](const Validation::Miss& miss) {
    return std::abs(std::log(miss.prediction.time / miss.measured));
  });
  validation.worst.resize(std::min(validation.worst.size(), worst_count));
  return validation;
}

}  // namespace tcosim
