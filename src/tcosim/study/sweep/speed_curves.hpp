#pragma once

#include <array>
#include <map>

#include "tcosim/study/sweep/sweep.hpp"

namespace tcosim::study {

inline constexpr std::array usual_speeds{10.0, 20.0, 35.0, 50.0, 75.0, 100.0, 150.0, 200.0};

/// The cost of a study's leading designs against the tokens each second that every user gets.
struct SpeedCurves {
  /// The study with one speed as its target, and the designs that were tried there.
  struct Stop {
    Study study;
    Ranking ranking;
  };
  struct Crossover {
    double speed;
    /// The winners below and above that speed.
    std::string below;
    std::string above;
  };

  std::vector<DesignId> designs;
  /// By speed. Where the winner changes, the contenders are tried at further speeds between the given ones.
  std::map<double, Stop> stops;
  std::vector<Crossover> crossovers;
};

/// The study with this many tokens/s for each user as its target for TPOT, and with no Monte Carlo samples.
Study at_speed(Study study, double speed);

/// Replaces the study's target for TPOT with each speed in turn. The leading designs are all those of a small
/// study, and else the best of each entry at the lowest, the middle and the highest speed that any reaches.
/// The winner at each speed is replayed. Throws `InputError` unless the study has one variant, which serves a
/// load that can follow a target.
SpeedCurves speed_curves(const StudySet& studies, std::vector<double> speeds, int jobs);

}  // namespace tcosim::study
