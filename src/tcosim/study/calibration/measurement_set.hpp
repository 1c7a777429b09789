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
#include "tcosim/system/deployment/deployment.hpp"
#include "tcosim/system/timeline/graph_runner.hpp"
#include "tcosim/workload/job/job.hpp"

namespace tcosim::study {

struct Prediction {
  /// What the set-up's timer would show; in serving the TPOT, and in training a step.
  Seconds time;
  /// In serving, the total power of all chips, the median TTFT, and the output tokens each second.
  Watts power;
  Seconds ttft;
  double tokens_per_second = 0;
  /// The roofline estimate in seconds: peak compute or peak bandwidth, whichever takes longer. For power
  /// rows, the TDP in watts.
  double roofline = 0;
  /// Why the row cannot run; empty if it can.
  std::string note;
  hardware::Trust trust;
};

/// The rows of some tables, with the chips, set-ups and software that they name, each loaded once. Paths are
/// relative to their table's folder.
///
/// Choosing schedules is separate from timing them, so that a fit can vary constants under frozen schedules.
class MeasurementSet {
 public:
  struct Target {
    hardware::ChipDescription description;
    hardware::Silicon silicon;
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
    /// For rows of serving and training: the runner that chose their schedules, and the device that times
    /// them with the current constants. The rows share its engine, so they lock `deploying`.
    system::GraphRunner chosen;
    std::shared_ptr<const system::Device> device;
    /// Whether a constant has changed since, on which the time of a kernel or a collective depends.
    bool is_stale = false;
    std::mutex deploying;

    const hardware::Machine& machine() const { return target.silicon.machine; }
    void use(system::GraphRunner runner);
  };
  struct Case {
    const KernelTable* table;
    std::size_t row;
    /// Null if the row's chip or set-up cannot be read.
    Stack* stack = nullptr;
    /// Holds the programs that `plan` points to.
    std::shared_ptr<const engine::Backend> backend;
    engine::KernelSequence plan;
    Prediction prediction;
    std::shared_ptr<workload::Job> job;
    bool is_detailed = false;

    const KernelCall& call() const { return table->calls[row]; }
    double measured() const { return table->measured[row]; }
    double predicted() const {
      return call().work == hardware::WorkKind::Power ? prediction.power.value : prediction.time.value;
    }
    std::optional<double> measured_ttft() const { return table->measured_ttft[row]; }
    double roofline() const { return prediction.roofline; }
    bool runs() const { return prediction.note.empty(); }
  };

  /// `tables` must outlive the set. With a `chip`, only rows measured on it or on one of its bases are kept,
  /// and they run on `chip`. If all rows name one chip, they are kept whatever that name is.
  explicit MeasurementSet(std::span<const KernelTable> tables,
                          const hardware::ChipDescription* chip = nullptr);

  /// Times kernel rows on the detailed engine. Throws if there are serving rows.
  void use_detailed_engine();

  /// Chooses the schedules of these cases, and times them.
  static void choose(std::span<Case* const> some);
  /// Times these cases again, keeping their schedules.
  static void retime(std::span<Case* const> some);
  /// Applies changes made to the constants of targets and sources. Serving rows keep their kernels' times
  /// unless their stack `is_stale`.
  void refresh();

  std::vector<Case*> all();
  std::map<std::string, Target>& targets() { return targets_; }
  std::map<std::string, Source>& sources() { return sources_; }
  std::vector<Stack*> stacks();

 private:
  void add(const KernelTable& table, std::size_t row, const hardware::ChipDescription* chip);
  Target& target_for(const Reference& name, const hardware::ChipDescription* chip);
  Source& source_for(const Reference& name, const Reference& software);
  void load_job(Case& added);

  std::map<std::string, Target> targets_;
  std::map<std::string, Source> sources_;
  std::map<std::pair<const Target*, const Source*>, Stack> stacks_;
  /// For each table, chip, set-up and software: their stack, or why it could not be loaded.
  std::map<std::tuple<const KernelTable*, std::string, std::string, std::string>,
           std::pair<Stack*, std::string>>
      named_;
  std::deque<Case> cases_;
  /// Rows of one model share it, and so share the times of its graphs.
  std::map<std::pair<const KernelTable*, std::string>, std::shared_ptr<const workload::Transformer>> models_;
};

}  // namespace tcosim::study
