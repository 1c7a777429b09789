#include "tcosim/study/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include <oneapi/tbb/parallel_for.h>

namespace tcosim {
namespace {

constexpr std::size_t most_swings = 10;
/// Less is rounding.
constexpr double least_swing = 1e-9;

/// A design whose inputs can be moved.
struct Subject {
  Subject(const Study& study, const DesignResult& result)
      : design(study.design(result.id)),
        appraiser(study.economy, design, result.performances),
        inputs(appraiser.inputs()) {}

  /// Its perf/TCO with one input moved, and all others at their estimates.
  double with(const std::string& name, double deviate) {
    for (const Input& input : inputs) {
      input.reset();
      if (input.name == name) input.move(deviate);
    }
    return appraiser.appraise().perf_per_tco();
  }

  ChipDescription design;
  Appraiser appraiser;
  std::vector<Input> inputs;
};

class Draws {
 public:
  explicit Draws(const Study& study) : study_(study) {}

  /// A design's perf/TCO in each draw.
  std::vector<double> scores_of(const DesignResult& result) {
    Subject subject(study_, result);
    std::vector<const double*> deviates;
    deviates.reserve(subject.inputs.size());
    for (const Input& input : subject.inputs) deviates.push_back(deviates_for(input.name).data());
    std::vector<double> scores(study_.uncertainty.samples);
    for (std::size_t draw = 0; draw < scores.size(); ++draw) {
      for (std::size_t i = 0; i < deviates.size(); ++i) subject.inputs[i].move(deviates[i][draw]);
      scores[draw] = subject.appraiser.appraise().perf_per_tco();
    }
    return scores;
  }

 private:
  const std::vector<double>& deviates_for(const std::string& name) {
    const std::scoped_lock lock(guard_);
    std::vector<double>& deviates = by_name_[name];
    if (deviates.empty()) deviates = deviates_of(name, study_.uncertainty.samples, study_.uncertainty.seed);
    return deviates;
  }

  const Study& study_;
  std::mutex guard_;
  std::map<std::string, std::vector<double>> by_name_;
};

double percentile(std::vector<double>& values, double share) {
  const auto nth = values.begin() + std::llround(share * (values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

void add_odds(const Study& study, Ranking& ranking) {
  struct Leader {
    double score = -1;
    std::size_t place = 0;
  };
  Draws draws(study);
  const std::vector<double> baseline =
      ranking.baseline ? draws.scores_of(ranking.feasible[*ranking.baseline]) : std::vector<double>{};
  std::vector<Leader> leaders(study.uncertainty.samples);
  std::mutex guard;
  tbb::parallel_for(std::size_t{0}, ranking.feasible.size(), [&](std::size_t place) {
    std::vector<double> scores = draws.scores_of(ranking.feasible[place]);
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
                                    .of_beating_baseline = beaten / scores.size()};
  });
  for (const Leader& leader : leaders) ++ranking.feasible[leader.place].odds.of_winning;
  for (DesignResult& design : ranking.feasible) design.odds.of_winning /= leaders.size();
}

void add_swings(const Study& study, Ranking& ranking) {
  const std::size_t runner_up = std::min<std::size_t>(1, ranking.feasible.size() - 1);
  ranking.swings_against = ranking.baseline.value_or(0);
  if (ranking.swings_against == 0) ranking.swings_against = ranking.rival().value_or(runner_up);
  Subject winner(study, ranking.feasible.front());
  Subject other(study, ranking.feasible[ranking.swings_against]);

  std::map<std::string, Swing> swings;
  for (const Subject* subject : {&winner, &other})
    for (const Input& input : subject->inputs)
      swings.try_emplace(input.name, Swing{input.name, input.low_text, input.high_text});
  const auto size = [](const Swing& swing) {
    return std::abs(std::log(swing.lead_at_high / swing.lead_at_low));
  };
  for (auto& [name, swing] : swings) {
    const auto lead = [&, &input = name](double deviate) {
      return winner.with(input, deviate) / other.with(ranking.swings_against == 0 ? "" : input, deviate);
    };
    swing.lead_at_low = lead(-1);
    swing.lead_at_high = lead(1);
    if (size(swing) > least_swing) ranking.swings.push_back(swing);
  }
  std::ranges::stable_sort(ranking.swings, std::greater{}, size);
  ranking.swings.resize(std::min(most_swings, ranking.swings.size()));
}

}  // namespace

void add_uncertainty(const Study& study, Ranking& ranking) {
  add_odds(study, ranking);
  add_swings(study, ranking);
}

}  // namespace tcosim
