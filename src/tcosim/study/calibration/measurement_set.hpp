#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tcosim/hardware/chip/description.hpp"
#include "tcosim/hardware/chip/trust.hpp"
#include "tcosim/study/calibration/kernel_table.hpp"
#include "tcosim/study/calibration/setup.hpp"
#include "tcosim/system/timeline/graph_runner.hpp"
#include "tcosim/workload/job/job.hpp"

namespace tcosim::study {

struct Prediction {
  /// What the set-up's timer would show; in serving, the time for each token.
  Seconds time;
  /// In serving, of all the chips.
  Watts power;
  /// Peak arithmetic or peak bandwidth, whichever takes longer; for power, the rating. In seconds or watts.
  double roofline = 0;
  /// Why the row cannot run; empty if it can.
  std::string note;
  hardware::Trust trust;
};

/// Rows of tables with the chips, set-ups and software that they name, each loaded once. A name that is a
/// path starts from its table's folder.
///
/// Choosing schedules and timing them are apart, so that a fit can change constants under frozen schedules.
class MeasurementSet {
 public:
  struct Target {
    hardware::ChipDescription description;
    hardware::Machine machine;
    std::map<std::pair<hardware::WorkKind, ElementType>, hardware::Trust> trust;
  };
  struct Source {
    Setup setup;
    Settings settings;
    engine::Software software;
  };
  struct Stack {
    Stack(Target& on, Source& with);

    Target& target;
    Source& source;
    engine::SuitedSoftware software;
    /// For rows of serving: the runner that chose their schedules, and the one that times them under the
    /// present constants. The rows share its engine, and so take turns.
    system::GraphRunner chosen;
    system::GraphRunner runner;
    std::mutex serving;
  };
  struct Case {
    const KernelTable* table;
    std::size_t row;
    /// Null if its chip or its set-up cannot be read.
    Stack* stack = nullptr;
    /// Holds the programs that `plan` points to.
    std::shared_ptr<const engine::Backend> backend;
    engine::Plan plan;
    Prediction prediction;
    std::shared_ptr<workload::Job> job;
    bool is_detailed = false;

    const KernelCall& call() const { return table->calls[row]; }
    double measured() const { return table->measured[row]; }
    double predicted() const {
      return call().work == hardware::WorkKind::Power ? prediction.power.value : prediction.time.value;
    }
    double roofline() const { return prediction.roofline; }
    bool runs() const { return prediction.note.empty(); }
  };

  /// The tables must outlive it. With a `chip`, only rows that measured it or its base count, and they run on
  /// it; a table of a single chip counts whatever it calls that chip.
  explicit MeasurementSet(std::span<const KernelTable> tables,
                          const hardware::ChipDescription* chip = nullptr);

  /// For rows of kernels. Throws if there are rows of serving.
  void use_detailed_engine();

  /// Chooses the schedules of these cases, and times them.
  static void choose(std::span<Case* const> some);
  /// Times them again under the schedules that they have.
  static void retime(std::span<Case* const> some);
  /// Takes in changes to the constants of targets and sources.
  void refresh();

  std::vector<Case*> all();
  std::map<std::string, Target>& targets() { return targets_; }
  std::map<std::string, Source>& sources() { return sources_; }

 private:
  void add(const KernelTable& table, std::size_t row, const hardware::ChipDescription* chip);
  Target& target_for(const Reference& name, const hardware::ChipDescription* chip);
  Source& source_for(const Reference& name);

  std::map<std::string, Target> targets_;
  std::map<std::string, Source> sources_;
  std::map<std::pair<const Target*, const Source*>, Stack> stacks_;
  /// For each pair of names in a table: their stack, or why there is none.
  std::map<std::tuple<const KernelTable*, std::string, std::string>, std::pair<Stack*, std::string>> named_;
  std::deque<Case> cases_;
};

}  // namespace tcosim::study
