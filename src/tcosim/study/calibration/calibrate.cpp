#include "tcosim/study/calibration/calibrate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include <fmt/format.h>

#include "tcosim/study/calibration/least_squares.hpp"
#include "tcosim/study/calibration/schedule_sets.hpp"

namespace tcosim::study {
namespace {

constexpr std::size_t least_shapes = 12;
constexpr std::size_t shapes_for_each_constant = 3;
constexpr std::size_t one_left_out_in = 4;
/// A constant is fitted only if doubling it moves the times by about 1% or more.
constexpr double least_sensitivity = 0.015;
/// The exponent that balances groups: at 0 all rows would weigh the same, and at 1 all groups.
constexpr double group_evenness = 2.0 / 3;

/// The weight of an error in TTFT, which is far noisier than TPOT.
constexpr double ttft_weight = 0.2;
/// A fit with a larger mean error is refused, since no plausible constants explain such rows.
constexpr double worst_fit = 0.5;

using Cases = std::vector<MeasurementSet::Case*>;

/// A constant, every loaded copy of it, and the chips, set-ups and software rules that own those copies.
struct Handle {
  Constant constant;
  std::vector<Key::Number> places;
  std::set<const void*> owners;
  /// Whether only whole-model runs reveal it. These are fitted after the kernels, with all else fixed.
  bool is_of_workloads = false;

  /// Whether it is a time of the host, and so changes no kernel's time.
  bool is_of_host = false;

  bool bears_on(const MeasurementSet::Stack& stack) const {
    const auto owns = [&](const engine::Rule* rule) { return owners.contains(rule); };
    return owners.contains(&stack.target) || owners.contains(&stack.source) ||
           std::ranges::any_of(stack.software.servers, owns) ||
           std::ranges::any_of(stack.software.trainers, owns) ||
           std::ranges::any_of(stack.software.routines, owns) ||
           std::ranges::any_of(stack.software.collectives, owns);
  }

  bool bears_on(const MeasurementSet::Case& each) const {
    const MeasurementSet::Stack& stack = *each.stack;
    if (is_of_workloads != (each.job != nullptr)) return false;
    if (is_of_workloads) return bears_on(stack);
    const auto owns = [&](const engine::Rule* rule) { return owners.contains(rule); };
    return owners.contains(&stack.target) || owners.contains(&stack.source) ||
           std::ranges::any_of(each.plan, owns, &engine::ScheduledKernel::routine) ||
           (each.call().collective && std::ranges::any_of(stack.software.collectives, owns));
  }
};

/// The residuals are the errors that `validate` reports: relative to the measured times. After one for each
/// row come the logarithmic errors of the rows' TTFTs.
class TimingProblem : public FitProblem {
 public:
  TimingProblem(MeasurementSet& measurements, const std::vector<Handle>& handles, Cases cases)
      : measurements_(measurements), handles_(handles), cases_(std::move(cases)), sets_(cases_) {}

  void set(std::span<const double> values) override {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Handle& handle = handles_[i];
      if (!handle.is_of_host && handle.places[0].get() != values[i])
        for (MeasurementSet::Stack* stack : measurements_.stacks())
          stack->is_stale |= handle.bears_on(*stack);
      for (const Key::Number& place : handle.places) place.set(values[i]);
    }
    measurements_.refresh();
  }

  void choose(std::span<double> residuals) override {
    MeasurementSet::choose(cases_);
    for (std::size_t i = 0; i < cases_.size(); ++i) put_residuals(i, residuals);
    sets_.discount_common_errors(residuals);
  }

  void evaluate(std::span<double> residuals, std::optional<std::size_t> changed) override {
    const auto is_moved = [&](const MeasurementSet::Case* each) {
      return !changed || handles_[*changed].bears_on(*each);
    };
    Cases moved;
    std::ranges::copy_if(cases_, std::back_inserter(moved), is_moved);
    MeasurementSet::retime(moved);
    for (std::size_t i = 0; i < cases_.size(); ++i)
      if (is_moved(cases_[i])) put_residuals(i, residuals);
    sets_.discount_common_errors(residuals);
  }

  std::size_t size() const { return cases_.size() * (cases_.front()->job ? 2 : 1); }

  std::vector<double> weights() const {
    std::map<GroupKey, double> sizes;
    for (const MeasurementSet::Case* each : cases_) ++sizes[group_of(*each)];
    const double mean = static_cast<double>(cases_.size()) / static_cast<double>(sizes.size());
    std::vector<double> weights = sets_.weights();
    for (std::size_t i = 0; i < cases_.size(); ++i)
      weights[i] *= std::pow(mean / sizes[group_of(*cases_[i])], group_evenness);
    for (std::size_t i = 0; weights.size() < size(); ++i) weights.push_back(weights[i] * ttft_weight);
    return weights;
  }

 private:
  void put_residuals(std::size_t row, std::span<double> residuals) const {
    const MeasurementSet::Case& each = *cases_[row];
    residuals[row] = each.predicted() / each.measured() - 1;
    if (const std::optional<double> ttft = each.measured_ttft(); each.job)
      residuals[cases_.size() + row] = ttft ? std::log(each.prediction.ttft.value / *ttft) : 0;
  }

  MeasurementSet& measurements_;
  const std::vector<Handle>& handles_;
  Cases cases_;
  ScheduleSets sets_;
};

class Calibrator {
 public:
  /// Takes the rows of serving and training of `measurements` if `of_serving`, and otherwise all its other
  /// rows.
  Calibrator(MeasurementSet& measurements, bool of_workloads)
      : measurements_(measurements), cases_(measurements.all()), of_workloads_(of_workloads) {
    std::erase_if(
        cases_, [&](const MeasurementSet::Case* each) { return each->call().keys.empty() == of_workloads; });
    const Location where{cases_.front()->table->csv.file};
    MeasurementSet::choose(cases_);
    const auto broken = std::ranges::find_if_not(cases_, &MeasurementSet::Case::runs);
    if (broken != cases_.end()) fault_ = (*broken)->prediction.note;
    unpredicted_ = std::erase_if(cases_, [](const MeasurementSet::Case* each) { return !each->runs(); });
    split();
    if (shapes_ < least_shapes)
      throw InputError(where,
                       fmt::format("a fit needs at least {} different shapes that can run, but there are {}",
                                   least_shapes, shapes_),
                       fault_.empty() ? "measure more, from the shortest kernels to the longest"
                                      : "a row that cannot run says: " + fault_);
  }

  void take_chip_constants() {
    MeasurementSet::Target& target = measurements_.targets().begin()->second;
    hardware::Chip& chip = target.description.chip;
    const Keys keys = hardware::chip_keys(chip);
    for (const Key& key : keys.all()) {
      if (key.fit_high == 0 || (!key.scope.empty() && key.scope != name_of(chip.compute.core.style())))
        continue;
      if (const double value = key.numeric().get().value_or(0); value > 0)
        handles_.push_back({{{std::string(key.path)},
                             key.unit,
                             value,
                             value,
                             std::min(key.fit_low, value),
                             std::max(key.fit_high, value)},
                            {key.numeric()},
                            {&target},
                            of_workloads_});
    }
    keep_most_sensitive();
  }

  /// The host's times in the server or the trainer of the rows' one software, which a new entry in front of
  /// its own overrides.
  void take_host_constants(bool trains) {
    const MeasurementSet::Stack& stack = *cases_.front()->stack;
    if (std::ranges::any_of(cases_, [&](const MeasurementSet::Case* each) {
          return each->stack->source.software.name != stack.source.software.name;
        }))
      throw InputError({cases_.front()->table->csv.file},
                       "these rows are of several engines, and one fit makes one software",
                       "fit each engine's rows alone");
    server_.values = stack.software.server;
    trainer_.values = stack.software.trainer;
    engine::Rule& entry = trains ? static_cast<engine::Rule&>(trainer_) : server_;
    const Keys keys = trains ? engine::trainer_keys(trainer_.values) : engine::server_keys(server_.values);
    for (const Key& key : keys.all()) {
      if (key.fit_high == 0) continue;
      const double value = std::max(key.numeric().get().value_or(0), key.fit_low);
      key.numeric().set(value);
      entry.settings.push_back({std::string(key.path)});
      handles_.push_back(
          {{entry.settings.back(), key.unit, value, value, key.fit_low, std::max(key.fit_high, value)},
           {key.numeric()},
           {&entry},
           true,
           true});
    }
    for (MeasurementSet::Stack* each : measurements_.stacks()) {
      each->software.servers.insert(each->software.servers.begin(), &server_);
      each->software.trainers.insert(each->software.trainers.begin(), &trainer_);
    }
    keep_most_sensitive();
  }

  const Reference& software() const { return cases_.front()->stack->source.setup.software; }

  void take_marked_constants(bool with_catalogue) {
    with_catalogue_ = with_catalogue;
    // A step of training has too many unknowns to say anything of the chip itself.
    const bool only_trains = std::ranges::all_of(cases_, [](const MeasurementSet::Case* each) {
      return each->call().work == hardware::WorkKind::Training;
    });
    for (auto& [name, target] : measurements_.targets()) {
      if (only_trains) break;
      Settings settings = target.description.settings;
      // Only a whole model's power can separate the first two from the switching energy, and only serving
      // shows a residual.
      std::erase_if(settings, [&](const Setting& setting) {
        return (setting.path == "standing_power" || setting.path == "dram_energy" ||
                setting.path == "maturity.shipped") != of_workloads_;
      });
      take_marked(hardware::chip_keys(target.description.chip), settings, &target);
    }
    for (auto& [name, source] : measurements_.sources()) {
      engine::Software& software = source.software;
      take_marked(setup_keys(source.setup), source.settings, &source);
      for (engine::ServerRule& rule : software.servers)
        if (of_workloads_)
          take_marked(engine::server_keys(rule.values), rule.settings, static_cast<engine::Rule*>(&rule),
                      true);
      for (engine::TrainerRule& rule : software.trainers)
        if (of_workloads_)
          take_marked(engine::trainer_keys(rule.values), rule.settings, static_cast<engine::Rule*>(&rule),
                      true);
      for (engine::Routine& routine : software.routines)
        if ((routine.in_models_only || routine.fitted_to_serving) == of_workloads_)
          take_marked(engine::routine_keys(routine), routine.settings, static_cast<engine::Rule*>(&routine));
      for (engine::CollectiveMethod& method : software.collectives)
        if (method.fitted_to_serving == of_workloads_)
          take_marked(engine::collective_keys(method), method.settings, static_cast<engine::Rule*>(&method));
    }
    keep_those_that_matter();
    // Starting in the middle of each range makes the result independent of earlier fits.
    for (Handle& handle : handles_)
      handle.constant.value = std::sqrt(handle.constant.low * handle.constant.high);
  }

  std::vector<Constant> constants() const {
    std::vector<Constant> constants(handles_.size());
    std::ranges::transform(handles_, constants.begin(), &Handle::constant);
    return constants;
  }

  Calibration run() {
    if (handles_.empty())
      throw InputError({}, "no constant that may be fitted bears on these rows",
                       "--in-place takes the values marked `fitted` in your own files; in the root of "
                       "tcosim's sources, --catalogue adds the catalogue's");
    if (handles_.size() > most_constants())
      throw InputError(
          {}, fmt::format("{} constants need at least {} different shapes, but there are {}", handles_.size(),
                          handles_.size() * (shapes_for_each_constant + 1), shapes_));
    std::vector<FitParameter> parameters = fit_parameters();
    const auto before = score_groups(left_out_);
    fit_to(fitted_, parameters);
    MeasurementSet::choose(left_out_);
    const auto unseen = score_groups(left_out_);
    fit_to(cases_, parameters);

    for (std::size_t i = 0; i < handles_.size(); ++i) handles_[i].constant.value = parameters[i].value;
    Calibration calibration{.constants = constants(), .unpredicted = unpredicted_, .fault = fault_};
    for (const auto& [key, errors] : score_groups(cases_)) {
      Calibration::Group& group =
          calibration.groups.emplace_back(Calibration::Group{.key = key, .errors = errors});
      if (!unseen.contains(key)) continue;
      group.before = before.at(key);
      group.left_out = unseen.at(key);
    }
    return calibration;
  }

 private:
  /// Holds out a quarter of the shapes. All rows of one shape, on any chip, stay on the same side.
  void split() {
    std::map<std::string, Cases> by_shape;
    for (MeasurementSet::Case* each : cases_) by_shape[describe(each->call())].push_back(each);
    std::mt19937 random;
    std::multimap<std::mt19937::result_type, const Cases*> shuffled;
    for (const auto& [shape, cases] : by_shape) shuffled.emplace(random(), &cases);
    for (const auto& [draw, cases] : shuffled)
      std::ranges::copy(*cases, std::back_inserter(++shapes_ % one_left_out_in == 0 ? left_out_ : fitted_));
  }

  std::size_t most_constants() const {
    return (shapes_ - shapes_ / one_left_out_in) / shapes_for_each_constant;
  }

  std::vector<FitParameter> fit_parameters() const {
    std::vector<FitParameter> parameters;
    for (const Constant& each : constants())
      parameters.push_back({each.value, each.low, each.high, each.value});
    return parameters;
  }

  /// Takes the larger of two sensitivities: a constant that is negligible now may matter in mid-range.
  std::vector<double> sensitivities_of(const Cases& cases) {
    TimingProblem problem(measurements_, handles_, cases);
    std::vector<FitParameter> middles = fit_parameters();
    for (FitParameter& each : middles) each.value = std::sqrt(each.low * each.high);
    std::vector<double> sizes = sensitivities(problem, middles, problem.size());
    std::ranges::transform(sizes, sensitivities(problem, fit_parameters(), problem.size()), sizes.begin(),
                           std::ranges::max);
    return sizes;
  }

  void keep_most_sensitive() {
    const std::vector<double> sizes = sensitivities_of(fitted_);
    std::vector<std::size_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return sizes[i]; });
    order.resize(std::min(order.size(), most_constants()));
    std::ranges::sort(order);
    std::vector<Handle> kept;
    for (const std::size_t i : order)
      if (sizes[i] >= least_sensitivity) kept.push_back(handles_[i]);
    handles_ = std::move(kept);
  }

  /// Drops constants that affect no row, such as a link's in a table of GEMMs, so they keep their values.
  void keep_those_that_matter() {
    const auto is_idle = [&](const Handle& handle) {
      const bool is_of_links = handle.constant.setting.path.starts_with("links.");
      return std::ranges::none_of(cases_, [&](const MeasurementSet::Case* each) {
        return handle.bears_on(*each) && (!is_of_links || each->call().collective);
      });
    };
    std::erase_if(handles_, is_idle);
    if (!of_workloads_ || handles_.empty()) return;
    // Which of its software's rules a deployment uses shows only when it runs.
    const std::vector<double> sizes = sensitivities_of(cases_);
    std::vector<Handle> kept;
    for (std::size_t i = 0; i < sizes.size(); ++i)
      if (sizes[i] > 0) kept.push_back(handles_[i]);
    handles_ = std::move(kept);
  }

  void take_marked(const Keys& keys, const Settings& settings, const void* owner, bool is_of_host = false) {
    for (const Key& key : keys.all()) {
      const Setting* setting = find_setting(settings, key.path);
      if (setting == nullptr || !setting->is_fitted || (in_catalogue(setting->where) && !with_catalogue_))
        continue;
      // Catalogue files exist on disk only in the source tree, so elsewhere their values are not fitted.
      if (std::error_code ignored; !std::filesystem::exists(setting->where.file, ignored)) continue;

      const auto end = [&](int i) {
        return key.number({.text = setting->range[i], .where = setting->where});
      };
      if (!key.is_numeric() || key.is_whole() || end(0) <= 0 || end(0) < key.least || end(1) > key.most)
        throw InputError(
            setting->where, fmt::format("'{}' cannot be fitted within this range", key.path),
            "a fitted value is a real number, and its range lies above zero and within the key's limits");
      const auto is_same = [&](const Handle& handle) {
        const Location& known = handle.constant.setting.where;
        return std::tie(known.file, known.line, known.column) ==
               std::tie(setting->where.file, setting->where.line, setting->where.column);
      };
      const double value = key.numeric().get().value_or(0);
      auto handle = std::ranges::find_if(handles_, is_same);
      if (handle == handles_.end())
        handle = handles_.insert(handle, Handle{{*setting, key.unit, value, value, end(0), end(1)}});
      handle->places.push_back(key.numeric());
      handle->owners.insert(owner);
      handle->is_of_workloads = of_workloads_;
      handle->is_of_host = is_of_host && key.path != "launch_overlap";
    }
  }

  void fit_to(const Cases& cases, std::span<FitParameter> parameters) {
    TimingProblem problem(measurements_, handles_, cases);
    fit(problem, parameters, problem.weights());
  }

  MeasurementSet& measurements_;
  Cases cases_;
  bool of_workloads_;
  bool with_catalogue_ = false;
  Cases fitted_;
  Cases left_out_;
  std::size_t shapes_ = 0;
  std::size_t unpredicted_ = 0;
  std::string fault_;
  std::vector<Handle> handles_;
  engine::ServerRule server_;
  engine::TrainerRule trainer_;
};

bool has_rows(MeasurementSet& measurements, bool of_workloads) {
  return std::ranges::any_of(measurements.all(), [&](const MeasurementSet::Case* each) {
    return each->call().keys.empty() != of_workloads;
  });
}

}  // namespace

std::string Constant::spell(double number) const {
  const Key key{.unit = unit};
  // Rounding must not carry the value past a bound.
  return key.spell(std::clamp(std::stod(fmt::format("{:.3g}", number)), low, high));
}

Calibration calibrate_chip(std::span<const KernelTable> tables, const hardware::ChipDescription& chip) {
  MeasurementSet measurements(tables, &chip);
  if (has_rows(measurements, false) && has_rows(measurements, true))
    throw InputError({}, "a chip is fitted to kernels or to whole workloads, not to both at once",
                     "fit the kernels first");
  Calibrator calibrator(measurements, has_rows(measurements, true));
  const hardware::WorkKind work = measurements.all().front()->call().work;
  const bool fits_software = work == hardware::WorkKind::Serving || work == hardware::WorkKind::Training;
  fits_software ? calibrator.take_host_constants(work == hardware::WorkKind::Training)
                : calibrator.take_chip_constants();
  Calibration calibration = calibrator.run();
  if (fits_software) calibration.software = calibrator.software();
  double rows = 0;
  double error = 0;
  for (const Calibration::Group& group : calibration.groups) {
    rows += group.errors.rows;
    error += group.errors.mean * group.errors.rows;
  }
  if (error / rows > worst_fit)
    throw InputError(
        {tables.front().csv.file},
        fmt::format("the best fit of {} is still {:.0f}% off on average", chip.chip.name, 100 * error / rows),
        "check that times are in microseconds and of this chip, and name their set-up in a column 'source'");
  return calibration;
}

Calibration calibrate_marked(std::span<const KernelTable> tables, bool with_catalogue,
                             const std::function<void(const std::vector<Constant>&)>& check) {
  MeasurementSet measurements(tables);
  Calibration all;
  for (const bool of_workloads : {false, true}) {
    if (!has_rows(measurements, of_workloads)) continue;
    Calibrator calibrator(measurements, of_workloads);
    calibrator.take_marked_constants(with_catalogue);
    check(calibrator.constants());
    const Calibration stage = calibrator.run();
    std::ranges::copy(stage.constants, std::back_inserter(all.constants));
    std::ranges::copy(stage.groups, std::back_inserter(all.groups));
    all.unpredicted += stage.unpredicted;
    if (all.fault.empty()) all.fault = stage.fault;
  }
  return all;
}

}  // namespace tcosim::study
