#include "tcosim/study/uncertainty/uncertainty.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>

#include "tcosim/support/base/hash.hpp"
#include "tcosim/support/threads/loop.hpp"

namespace tcosim::study {
namespace {

constexpr std::size_t most_sensitivities = 10;
/// Smaller effects are rounding error.
constexpr double least_sensitivity = 1e-9;

/// A design with its own `TcoModel`, whose inputs can be perturbed.
struct Subject {
  Subject(const Study& study, const DesignResult& result)
      : design(study.design(result.id)),
        tco_model(study.costs, design, result.performances),
        inputs(tco_model.inputs()) {}

  /// The design's perf/TCO with one input perturbed, and all others at their estimates.
  double with(const std::string& identity, double deviate) {
    for (const UncertainInput& input : inputs) {
      input.reset();
      if (input.identity() == identity) input.move(deviate);
    }
    return tco_model.evaluate().perf_per_tco();
  }

  hardware::ChipDescription design;
  TcoModel tco_model;
  std::vector<UncertainInput> inputs;
};

struct SampledScores {
  /// Perf/TCO in each Monte Carlo sample.
  std::vector<double> scores;
  double over_budget = 0;
  /// Equal for designs that tie in every sample.
  std::uint64_t hash = 0;
};

class MonteCarlo {
 public:
  explicit MonteCarlo(const Study& study)
      : study_(study), settings_(study.uncertainty.value_or(Uncertainty{})) {}

  std::size_t samples() const { return settings_.samples; }

  SampledScores of(const DesignResult& result) {
    Subject subject(study_, result);
    std::vector<const double*> deviates;
    deviates.reserve(subject.inputs.size());
    for (const UncertainInput& input : subject.inputs)
      deviates.push_back(deviates_for(input.identity()).data());
    SampledScores drawn{std::vector<double>(samples())};
    for (std::size_t draw = 0; draw < drawn.scores.size(); ++draw) {
      for (std::size_t i = 0; i < deviates.size(); ++i) subject.inputs[i].move(deviates[i][draw]);
      const Score score = subject.tco_model.evaluate();
      drawn.scores[draw] = score.perf_per_tco();
      drawn.over_budget += score.fleet.is_within_budget ? 0 : 1;
      mix(drawn.hash, std::bit_cast<std::uint64_t>(drawn.scores[draw]));
    }
    return drawn;
  }

 private:
  const std::vector<double>& deviates_for(const std::string& identity) {
    const std::scoped_lock lock(guard_);
    std::vector<double>& deviates = known_[identity];
    if (deviates.empty()) deviates = deviates_of(identity, samples(), settings_.seed);
    return deviates;
  }

  const Study& study_;
  Uncertainty settings_;
  std::mutex guard_;
  std::map<std::string, std::vector<double>> known_;
};

double percentile(std::vector<double>& values, double share) {
  const auto nth = values.begin() + std::llround(share * (values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

void add_odds(const Study& study, Ranking& ranking, int jobs) {
  struct Leader {
    double score = -1;
    std::size_t place = 0;
  };
  MonteCarlo draws(study);
  const std::vector<double> baseline =
      ranking.baseline ? draws.of(ranking.feasible[*ranking.baseline]).scores : std::vector<double>{};
  std::vector<Leader> leaders(draws.samples());
  std::vector<std::uint64_t> hashes(ranking.feasible.size());
  std::mutex guard;
  parallel_for(jobs, ranking.feasible.size(), [&](std::size_t place) {
    auto [scores, over_budget, hash] = draws.of(ranking.feasible[place]);
    hashes[place] = hash;
    {
      const std::scoped_lock lock(guard);
      for (std::size_t draw = 0; draw < scores.size(); ++draw)
        if (Leader& leader = leaders[draw];
            scores[draw] > leader.score || (scores[draw] == leader.score && place < leader.place))
          leader = {scores[draw], place};
    }
    double beaten = 0;
    for (std::size_t draw = 0; draw < baseline.size(); ++draw)
      beaten += scores[draw] > baseline[draw] ? 1 : 0;
    ranking.feasible[place].odds = {.p10 = percentile(scores, 0.1),
                                    .p90 = percentile(scores, 0.9),
                                    .of_beating_baseline = beaten / scores.size(),
                                    .of_exceeding_budget = over_budget / scores.size()};
  });
  // Designs that always tie share their wins.
  std::map<std::uint64_t, double> wins;
  std::map<std::uint64_t, double> equals;
  for (const Leader& leader : leaders) ++wins[hashes[leader.place]];
  for (const std::uint64_t hash : hashes) ++equals[hash];
  for (std::size_t place = 0; place < hashes.size(); ++place)
    ranking.feasible[place].odds.of_winning = wins[hashes[place]] / (equals[hashes[place]] * leaders.size());
}

/// With `moves_both` false, the inputs of `against` stay at their estimates.
std::vector<Sensitivity> sensitivities_of(const RankedDesign& one, const RankedDesign& against,
                                          bool moves_both) {
  Subject winner(one.study, one.result);
  Subject other(against.study, against.result);
  std::map<std::string, Sensitivity> sensitivities;
  for (const Subject* subject : {&winner, &other})
    for (const UncertainInput& input : subject->inputs)
      sensitivities.try_emplace(input.identity(), Sensitivity{input.name, input.low_text, input.high_text});
  const auto size = [](const Sensitivity& sensitivity) {
    return std::abs(std::log(sensitivity.lead_at_high / sensitivity.lead_at_low));
  };
  std::vector<Sensitivity> largest;
  for (auto& [identity, sensitivity] : sensitivities) {
    const auto lead = [&, &input = identity](double deviate) {
      return winner.with(input, deviate) / other.with(moves_both ? input : "", deviate);
    };
    sensitivity.lead_at_low = lead(-1);
    sensitivity.lead_at_high = lead(1);
    if (size(sensitivity) > least_sensitivity) largest.push_back(sensitivity);
  }
  std::ranges::stable_sort(largest, std::greater{}, size);
  largest.resize(std::min(most_sensitivities, largest.size()));
  return largest;
}

}  // namespace

void add_uncertainty(const Study& study, Ranking& ranking, int jobs) {
  add_odds(study, ranking, jobs);
  ranking.sensitivities_against = ranking.runner_up();
  ranking.sensitivities = sensitivities_of({study, ranking.feasible.front()},
                                           {study, ranking.feasible[ranking.sensitivities_against]},
                                           ranking.sensitivities_against > 0);
}

SampledRatio lead_of(const RankedDesign& one, const RankedDesign& other) {
  std::vector<double> ratios = MonteCarlo(one.study).of(one.result).scores;
  const std::vector<double> others = MonteCarlo(other.study).of(other.result).scores;
  std::ranges::transform(ratios, others, ratios.begin(), std::divides{});
  // A longer life raises the TCO, but spreads it over more work.
  const double even = other.study.costs.datacenter.years / one.study.costs.datacenter.years;
  const double wins = std::ranges::count_if(ratios, [&](double ratio) { return ratio > even; });
  return {percentile(ratios, 0.1), percentile(ratios, 0.9), wins / ratios.size(),
          sensitivities_of(one, other, true)};
}

}  // namespace tcosim::study
