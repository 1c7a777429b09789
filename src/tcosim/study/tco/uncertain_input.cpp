#include "tcosim/study/tco/uncertain_input.hpp"

#include <cmath>
#include <random>

#include <fmt/format.h>

#include "tcosim/support/base/hash.hpp"
#include "tcosim/support/base/solve.hpp"

namespace tcosim::study {
namespace {

/// "wafer of 5nm", or for a value in a user's file, "price at mine.yaml:4:8".
std::string input_name(const Setting& setting) {
  const Location& where = setting.where;
  const std::filesystem::path file(where.file);
  if (!in_catalogue(where))
    return fmt::format("{} at {}:{}:{}", setting.path, file.filename().string(), where.line, where.column);
  const bool is_technology = file.parent_path().filename() == "technology";
  return fmt::format("{} of {}{}", setting.path, file.stem().string(), is_technology ? " technology" : "");
}

}  // namespace

void UncertainInput::move(double deviate) const {
  if (is_event) return target.set(deviate >= triangular_quantile(1 - estimate) ? high : low);
  // Branch-free, since a random deviate's sign defeats the branch predictor.
  const double up = (deviate + std::abs(deviate)) / 2;
  target.set(estimate + up * (high - estimate) + (deviate - up) * (estimate - low));
}

void add_inputs(const Keys& keys, const Settings& settings, std::vector<UncertainInput>& inputs) {
  for (const Key& key : keys.all()) {
    const Setting* setting = key.is_sampled ? find_setting(settings, key.path) : nullptr;
    // The range of a fitted value bounds the fit, and is no measure of its error.
    if (setting == nullptr || setting->range.empty() || setting->is_fitted) continue;
    const auto end = [&](int i) { return key.number({.text = setting->range[i]}); };
    UncertainInput& input = inputs.emplace_back(UncertainInput{.name = input_name(*setting),
                                                               .target = key.numeric(),
                                                               .low = end(0),
                                                               .estimate = key.number(*setting),
                                                               .high = end(1),
                                                               .low_text = setting->range[0],
                                                               .high_text = setting->range[1]});
    input.figures = fmt::format("{} {:.9g} {:.9g} {:.9g}", key.path, input.low, input.estimate, input.high);
  }
}

std::vector<double> deviates_of(std::string_view identity, std::size_t samples, std::uint64_t seed) {
  for (const char letter : identity) mix(seed, static_cast<unsigned char>(letter));
  std::mt19937_64 random(seed);
  std::vector<double> deviates(samples);
  // Shuffled by hand, because std::shuffle differs between standard libraries.
  for (std::size_t i = 0; i < samples; ++i) {
    deviates[i] = triangular_quantile((i + 0.5) / samples);
    std::swap(deviates[i], deviates[random() % (i + 1)]);
  }
  return deviates;
}

}  // namespace tcosim::study
