#include "tcosim/study/whatif/speed_causes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/study/whatif/chip_time.hpp"
#include "tcosim/study/whatif/resource_gap.hpp"
#include "tcosim/study/whatif/shares.hpp"

namespace tcosim::study {
namespace {

/// A change explains that of a time if it is at least this share of its logarithm.
constexpr double least_explained = 0.4;

std::string short_quantity(double value, std::string_view unit) { return format_quantity(value, unit, 3); }

/// Finds the physical reason why one kind of work takes more or less time on the second design.
class WorkExplainer {
 public:
  WorkExplainer(const DesignProfile& before, const DesignProfile& after, WorkGroup group,
                const ChipTime::Part& then, const ChipTime::Part& now)
      : before_(before),
        after_(after),
        group_(group),
        then_(then),
        now_(now),
        is_faster_(now.time < then.time) {
    const std::string things = work_unit_of(after.study.jobs);
    unit_ = things == "mixes" ? "mix" : things.substr(0, things.size() - 1);
  }

  std::string explain() const {
    if (then_.time.value == 0 || now_.time.value == 0)
      return fmt::format("{} no time on {}", is_faster_ ? "it spends" : "the other spends", name_of(group_));
    if (const double was = then_.time / then_.at_full_clock, is = now_.time / now_.at_full_clock;
        explains(was / is))
      return fmt::format("the power cap slows its clock {}", is_faster_ ? "less" : "more");
    for (const engine::Bottleneck bottleneck : moved_bottlenecks()) {
      if (std::string amount = by_amount(bottleneck); !amount.empty()) return amount;
      if (const std::optional<ResourceGap> gap = resource_gap(bottleneck, before_, after_);
          gap && explains(gap->ratio))
        return gap->clause;
    }
    if ((is_faster_ ? then_ : now_).bottlenecks.largest() == engine::Bottleneck::Matrix && then_.macs > 0 &&
        now_.macs > 0) {
      const auto teraflops = [](const ChipTime::Part& part) {
        return 2 * part.macs / part.time.value / 1e12;
      };
      return fmt::format("it sustains {:.4g} TFLOP/s in {}, against {:.4g}", teraflops(now_), name_of(group_),
                         teraflops(then_));
    }
    return fmt::format("it spends {} of chip time per {} on {}, against {}",
                       short_quantity(now_.time.value, "s"), unit_, name_of(group_),
                       short_quantity(then_.time.value, "s"));
  }

 private:
  /// The bottlenecks whose time moved enough to account for the change, the furthest first.
  std::vector<engine::Bottleneck> moved_bottlenecks() const {
    const auto share = [&](engine::Bottleneck bottleneck) {
      return (now_.bottlenecks[bottleneck] - then_.bottlenecks[bottleneck]) / (now_.time - then_.time).value;
    };
    std::vector<engine::Bottleneck> moved;
    std::ranges::copy_if(values_of<engine::Bottleneck>(), std::back_inserter(moved),
                         [&](engine::Bottleneck bottleneck) { return share(bottleneck) >= least_explained; });
    std::ranges::stable_sort(moved, std::greater{}, share);
    return moved;
  }

  /// Whether an advantage of this ratio to the second design accounts for enough of the change in time.
  bool explains(double ratio) const {
    return std::isfinite(std::log(ratio)) &&
           std::log(ratio) / std::log(then_.time / now_.time) >= least_explained;
  }

  /// The explanation if there is less or more of what the bottleneck handles; else empty.
  std::string by_amount(engine::Bottleneck bottleneck) const {
    using enum engine::Bottleneck;
    const auto is = [&](std::initializer_list<engine::Bottleneck> kinds) {
      return std::ranges::count(kinds, bottleneck) > 0;
    };
    const auto bytes = [](Bytes then, Bytes now) {
      return fmt::format("({} against {})", short_quantity(now.value, "B"), short_quantity(then.value, "B"));
    };
    const char* fewer = is_faster_ ? "fewer" : "more";
    if (is({Load, Store}) && explains(then_.transferred / now_.transferred))
      return fmt::format("its cores load and store {} bytes per {} in {} {}", fewer, unit_, name_of(group_),
                         bytes(then_.transferred, now_.transferred));
    if (is({Dram, Sram}) && explains(then_.memory / now_.memory))
      return fmt::format("each chip {} per {} {}{}", fmt::format(fmt::runtime(traffic()), fewer), unit_,
                         bytes(then_.memory, now_.memory), sharing());
    if (is({Links}) && explains(then_.exchanged / now_.exchanged))
      return fmt::format("its chips exchange {} bytes per {} {}", fewer, unit_,
                         bytes(then_.exchanged, now_.exchanged));
    if (is({Matrix, Vector}) && explains(then_.macs / now_.macs))
      return fmt::format("it does {} FLOPs per {} in {} ({:.3g} GFLOP against {:.3g})", fewer, unit_,
                         name_of(group_), 2 * now_.macs / 1e9, 2 * then_.macs / 1e9);
    if (is({Launch, Latency, Host, Links}) && explains(then_.calls / now_.calls))
      return fmt::format("{}{} is shared by {:.2f}x as many {}",
                         group_ == WorkGroup::Host ? "" : "the start-up time of ", name_of(group_),
                         then_.calls / now_.calls, work_unit_of(after_.study.jobs));
    return "";
  }

  bool serves() const {
    return std::ranges::all_of(after_.study.jobs, [](const workload::Job& job) {
      return job.workload.kind() == workload::TaskKind::Serve;
    });
  }

  /// In serving, nearly all that a memory-bound operator moves is weights or the KV cache.
  std::string traffic() const {
    if (serves() && group_ == WorkGroup::Experts) return "reads {} expert weights";
    if (serves() && group_ == WorkGroup::Matmuls) return "reads {} dense weights";
    if (serves() && group_ == WorkGroup::Attention) return "reads {} bytes of KV cache";
    return fmt::format("moves {{}} bytes of memory in {}", name_of(group_));
  }

  /// Names the change of plan or batch by which each read of the weights serves more or fewer tokens.
  std::string sharing() const {
    if (after_.study.jobs.size() > 1 || (group_ != WorkGroup::Experts && group_ != WorkGroup::Matmuls))
      return "";
    const system::Outcome& was = before_.pool_runs.back().pool.outcome;
    const system::Outcome& is = after_.pool_runs.back().pool.outcome;
    if (is.training) return "";
    const auto batch = [&](const system::Outcome& outcome) {
      const workload::Mesh& plan = outcome.plan;
      return outcome.batch /
             (group_ == WorkGroup::Experts ? plan.pipeline * plan.data : plan.batches_in_flight());
    };
    if (!explains(batch(is) / batch(was))) return "";
    const auto holders = [](const system::Outcome& outcome) {
      return static_cast<double>(std::max(outcome.plan.expert, outcome.plan.tensor));
    };
    if (group_ == WorkGroup::Experts && explains(holders(is) / holders(was)))
      return fmt::format(", as the experts are spread over {:g} chip{}, not {:g}", holders(is),
                         holders(is) == 1 ? "" : "s", holders(was));
    return fmt::format(", as each read serves a batch of {}, not {}", with_commas(std::max(1.0, batch(is))),
                       with_commas(std::max(1.0, batch(was))));
  }

  const DesignProfile& before_;
  const DesignProfile& after_;
  WorkGroup group_;
  const ChipTime::Part& then_;
  const ChipTime::Part& now_;
  bool is_faster_;
  std::string unit_;
};

}  // namespace

double first_day_speed(const DesignProfile& design, const DesignProfile& compared) {
  if (&design == &compared && std::ranges::all_of(design.pool_runs, [](const PoolRun& each) {
        return each.pool.device->runner.kernel_quality() == 1;
      }))
    return 1;
  return chip_time_of(compared, true).total / chip_time_of(design, false).total;
}

std::vector<Reason> speed_causes(const DesignProfile& before, const DesignProfile& after) {
  const ChipTime first = chip_time_of(before, true);
  const ChipTime last = chip_time_of(after, true);
  const auto in_words = [](const ChipTime::Part& part) {
    return part.time.value == 0
               ? "none"
               : fmt::format("{} ({}-bound)", to_string(part.time), name_of(part.bottlenecks.largest()));
  };
  std::vector<Reason> causes;
  for (const WorkGroup group : values_of<WorkGroup>()) {
    const ChipTime::Part& then = first.parts[group];
    const ChipTime::Part& now = last.parts[group];
    if (then.time == now.time) continue;
    causes.push_back({Reason::Kind::Operator, std::string(name_of(group)),
                      factor_of((now.time - then.time).value, first.total.value, last.total.value),
                      in_words(then), in_words(now),
                      WorkExplainer(before, after, group, then, now).explain()});
  }
  std::ranges::stable_sort(causes, std::greater{}, &Reason::size);
  return causes;
}

}  // namespace tcosim::study
