#include "tcosim/study/whatif/causes.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/study/whatif/cost_causes.hpp"
#include "tcosim/study/whatif/resource_gap.hpp"
#include "tcosim/study/whatif/speed_causes.hpp"

namespace tcosim::study {
namespace {

/// Smaller causes are merged into "all else", unless they are at least a tenth of the largest.
constexpr double least_cause = 0.003;
/// Smaller differences are rounding error.
constexpr double least_difference = 1e-9;
/// A resource or a batch that differs by less explains nothing.
constexpr double least_gap = 1.05;

double product_of(std::span<const Reason> causes) {
  return std::accumulate(causes.begin(), causes.end(), 1.0,
                         [](double all, const Reason& cause) { return all * cause.factor; });
}

/// `pattern` takes the second design's share, and then the first's.
Reason share_cause(Reason::Kind kind, std::string name, double then, double now, std::string_view pattern) {
  const std::string before = fmt::format("{:.0f}%", 100 * then);
  const std::string after = fmt::format("{:.0f}%", 100 * now);
  return {kind,   std::move(name), now / then,
          before, after,           fmt::format(fmt::runtime(pattern), after, before)};
}

class ContrastBuilder {
 public:
  ContrastBuilder(const RankedDesign& before, const RankedDesign& after)
      : before_(before),
        after_(after),
        old_(before.result.score),
        now_(after.result.score),
        contrast_{throughput_per_chip(now_) / throughput_per_chip(old_),
                  cost_per_chip_hour(after) / cost_per_chip_hour(before),
                  has_given_load(before.study) || has_given_load(after.study)} {}

  bool is_load_given() const { return contrast_.has_given_load; }
  void add(Reason cause) { contrast_.causes.push_back(std::move(cause)); }

  /// Adds the causes that scale a simulated throughput over a design's life.
  void add_lifetime_causes(double software_factor) {
    Reason software = share_cause(Reason::Kind::Deployment, "software", old_.mean_share, now_.mean_share,
                                  "its kernels reach {} of perfect code's speed, against {}");
    software.factor = software_factor;
    if (software.before == software.after)
      software.explanation =
          fmt::format("it loses {} time to imperfect kernels", software_factor > 1 ? "less" : "more");
    add(std::move(software));
    add(timeline_cause());
    add(share_cause(Reason::Kind::Deployment, "failures and checkpoints", old_.goodput, now_.goodput,
                    "failures and checkpoints leave it {} of its time, against {}"));
  }

  /// The factor on throughput that the causes so far do not account for.
  double unexplained() const { return contrast_.throughput / product_of(contrast_.causes); }

  Reason load_cause() const {
    const std::string before = fmt::format("{:.6g}", old_.chips);
    const std::string after = fmt::format("{:.6g}", now_.chips);
    return {Reason::Kind::Deployment,
            "the given load",
            unexplained(),
            before,
            after,
            before == after ? fmt::format("its chips are given {} work", unexplained() > 1 ? "more" : "less")
                            : fmt::format("it serves the load on {} chip{}, against {}", after,
                                          now_.chips == 1 ? "" : "s", before)};
  }

  /// Adds the costs, and merges the smallest causes.
  Contrast finish() && {
    add(share_cause(Reason::Kind::Cost, "utilisation", old_.perf / old_.capacity, now_.perf / now_.capacity,
                    "it is busy for {} of its life, against {}"));
    std::vector<Reason>& causes = contrast_.causes;
    std::ranges::move(cost_causes(before_, after_), std::back_inserter(causes));
    const double least =
        std::clamp(std::ranges::max(causes, {}, &Reason::size).size() / 10, least_difference, least_cause);
    std::erase_if(causes, [&](const Reason& cause) { return cause.size() < least; });
    const Reason rest{Reason::Kind::Rest, "all else",
                      now_.perf_per_tco() / old_.perf_per_tco() / product_of(causes)};
    if (rest.size() > least_difference / 1000) add(rest);
    return std::move(contrast_);
  }

 private:
  static bool has_given_load(const Study& study) {
    return std::ranges::any_of(
        study.jobs, [](const workload::Job& job) { return workload::offered_rate(job).has_value(); });
  }

  Reason timeline_cause() const {
    Reason cause = share_cause(Reason::Kind::Deployment, "timeline", old_.ageing, now_.ageing,
                               "the timeline leaves it {} of today's throughput, against {}");
    if (const double speedup = after_.study.costs.timeline.bought_speedup(); speedup > 1)
      cause.explanation = fmt::format("{} stands for a successor {:.2f}x as fast as today's chip",
                                      cause.factor > 1 ? "it" : "its rival", speedup);
    return cause;
  }

  const RankedDesign& before_;
  const RankedDesign& after_;
  const Score& old_;
  const Score& now_;
  Contrast contrast_;
};

/// Says what makes the second design `factor` times as fast: the resource that limits the slower one, the
/// batch, or both. Empty if neither does.
std::string hardware_explanation(const RankedDesign& before, const RankedDesign& after, double factor) {
  const auto gain = [&](double ratio) { return factor > 1 ? ratio : 1 / ratio; };
  const engine::Bottleneck bottleneck = (factor > 1 ? before : after).result.score.bottleneck;
  std::vector<std::string> clauses;
  double explained = 1;
  if (const std::optional<ResourceGap> gap = resource_gap(bottleneck, before, after);
      gap && gain(gap->ratio) >= least_gap) {
    clauses.push_back(gap->clause);
    explained = gain(gap->ratio);
  }
  const auto batch = [](const RankedDesign& side) {
    const Performance& done = side.result.performances[0];
    return done.batch / done.pools.back().count;
  };
  const auto spelt = [](double count) {
    return count < 10 ? fmt::format("{:.2g}", count) : with_commas(count);
  };
  const bool has_own_batch =
      after.study.jobs.size() == 1 && after.study.jobs[0].workload.kind() != workload::TaskKind::Train;
  if (explained < std::sqrt(gain(factor)) && has_own_batch && gain(batch(after) / batch(before)) >= least_gap)
    clauses.push_back(
        fmt::format("it runs a batch of {} per chip, against {}", spelt(batch(after)), spelt(batch(before))));
  return fmt::format("{}", fmt::join(clauses, ", and "));
}

/// The design with the plan and load that its mean software allows, if it matures under a latency target and
/// `rival` does not mature alike. Its first day's small batch would be blamed on its operators, and the later
/// growth credited to its software: two large factors that cancel.
std::optional<DesignProfile> in_mid_life(const DesignProfile& design, const DesignProfile& rival) {
  const auto gain = [](const DesignProfile& side) {
    return side.result.score.mean_share / side.result.score.first_share;
  };
  const bool follows_target = std::ranges::any_of(
      design.result.performances, [](const Performance& job) { return !job.other_speeds.empty(); });
  if (!follows_target || gain(design) < least_gap ||
      std::abs(std::log(gain(design) / gain(rival))) < std::log(least_gap))
    return std::nullopt;
  return std::optional<DesignProfile>(std::in_place, design, gain(design));
}

/// A search for the load of a model with experts tries many plans, and takes seconds for each design.
bool is_slow_to_rerun(const Study& study) {
  return std::ranges::any_of(study.jobs, [](const workload::Job& job) {
    return job.searches_load() && job.model.transformer && job.model.transformer->experts() > 0;
  });
}

}  // namespace

double throughput_per_chip(const Score& score) { return score.capacity / score.chips; }

Dollars cost_per_chip_hour(const RankedDesign& design) {
  const Score& score = design.result.score;
  const double hours = design.study.costs.datacenter.life() / one_hour * score.perf / score.capacity;
  return score.tco / (score.chips * hours);
}

Contrast contrast_of(const DesignProfile& before, const DesignProfile& after) {
  ContrastBuilder builder(before, after);
  const double maturing = after.result.score.maturing / before.result.score.maturing;
  // At a given load, faster operators only leave chips idle, and the two would be causes that cancel.
  if (builder.is_load_given()) {
    builder.add_lifetime_causes(maturing);
    builder.add(builder.load_cause());
    return std::move(builder).finish();
  }
  const std::optional<DesignProfile> later_before = in_mid_life(before, after);
  const std::optional<DesignProfile> later_after = in_mid_life(after, before);
  const DesignProfile& first = later_before ? *later_before : before;
  const DesignProfile& second = later_after ? *later_after : after;
  for (Reason& cause : speed_causes(first, second)) builder.add(std::move(cause));
  builder.add_lifetime_causes(maturing * first_day_speed(after, second) / first_day_speed(before, first));
  const double waiting = builder.unexplained();
  builder.add({.kind = Reason::Kind::Deployment,
               .name = "waiting for work",
               .factor = waiting,
               .explanation =
                   fmt::format("scheduling leaves its chips {} idle time", waiting > 1 ? "less" : "more")});
  return std::move(builder).finish();
}

Contrast quick_contrast_of(const RankedDesign& before, const RankedDesign& after) {
  ContrastBuilder builder(before, after);
  const Score& old = before.result.score;
  const Score& now = after.result.score;
  builder.add_lifetime_causes(builder.is_load_given() ? now.maturing / old.maturing
                                                      : now.mean_share / old.mean_share);
  if (builder.is_load_given()) {
    builder.add(builder.load_cause());
    return std::move(builder).finish();
  }
  const double factor = builder.unexplained();
  std::string explanation = hardware_explanation(before, after, factor);
  if (explanation.empty() && std::abs(std::log(factor)) >= std::log(least_gap) &&
      !is_slow_to_rerun(after.study))
    return contrast_of(DesignProfile(before), DesignProfile(after));
  if (explanation.empty())
    explanation = fmt::format("{} is held back by its {}", factor > 1 ? "its rival" : "it",
                              bottleneck_words((factor > 1 ? old : now).bottleneck));
  builder.add({.kind = Reason::Kind::Operator,
               .name = "the chip's speed",
               .factor = factor,
               .explanation = std::move(explanation)});
  return std::move(builder).finish();
}

}  // namespace tcosim::study
