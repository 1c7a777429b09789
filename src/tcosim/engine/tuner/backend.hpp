#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "tcosim/engine/libraries/catalogue_kernels.hpp"
#include "tcosim/engine/libraries/software.hpp"
#include "tcosim/engine/tuner/search.hpp"
#include "tcosim/kernel/passes/lower.hpp"

namespace tcosim::engine {

/// A program with its schedule. It points into the backend that made it.
struct ScheduledKernel {
  const Executable* executable;
  Mapping mapping;
  /// Null for perfect code, with no library or compiler losses.
  const Routine* routine = nullptr;

  /// Whether a library routine written for this kernel runs it. Measurements cover only those.
  bool is_from_library() const { return routine != nullptr && routine->operation != any_operation; }
};

/// The kernels that one call runs, in order. The last is the call's own.
using KernelSequence = std::vector<ScheduledKernel>;

/// One kernel of a call, with its sizes but no schedule yet.
struct Unscheduled {
  const Executable* executable;
  const Routine* routine;
  kernel::SymbolValues given;
  SearchOptions options;
};

/// Finds the schedules of a call's kernels. `pins` fix some knobs of the last.
Feasible<KernelSequence> schedule(std::span<const Unscheduled> kernels, const kernel::Sizes& pins,
                                  const hardware::Machine& machine, Engine& engine);

/// Lowers kernel calls as one software stack would, and each program only once. A call that a routine suits
/// gets the fastest schedule on that routine's menu (the *library* mode); any other gets the *best* schedule.
///
/// All chips that are given to one backend must have `CodeTarget`s that lower alike. Threads may share one.
class Backend {
 public:
  /// `runs_models` admits the routines that run only inside a whole model. The software must outlive the
  /// backend.
  explicit Backend(const SuitedSoftware& software, bool runs_models = false);

  /// The kernels that a call runs. `arguments` are sizes of the catalogue's kernel `operation`, and `pins`
  /// fix some knobs.
  Feasible<std::vector<Unscheduled>> resolve(const hardware::Architecture& chip, const std::string& operation,
                                             const Settings& arguments,
                                             const kernel::LoweringOptions& structure,
                                             const Settings& pins = {}) const;

  /// Lowers any kernel, with the software's compiler if it has one. The kernel must outlive the backend.
  Feasible<Unscheduled> compile(const hardware::Architecture& chip, const kernel::Kernel& kernel,
                                const Settings& arguments, const kernel::LoweringOptions& structure,
                                const Settings& pins = {}) const;

 private:
  class Planner;

  Feasible<const Executable*> lowered(const hardware::Architecture& chip, const kernel::Kernel& kernel,
                                      const Routine* routine, const kernel::LoweringOptions& structure) const;

  std::vector<const Routine*> routines_;
  mutable std::mutex lowering_;
  mutable std::map<std::tuple<const kernel::Kernel*, const Routine*, kernel::LoweringOptions>, Executable>
      executables_;
};

/// Lowers a kernel with a routine's options and code quality, or into perfect code if `routine` is null.
Feasible<kernel::Program> lower_with(const Routine* routine, const kernel::Kernel& kernel,
                                     const hardware::Architecture& chip, kernel::LoweringOptions structure);

/// The routine with which this software compiles any kernel on this chip; null if none suits it. Throws if
/// the software is no compiler.
const Routine* compiler_of(const Software& software, const hardware::Chip& chip, ElementType dtype,
                           const Location& where);

Settings as_settings(const kernel::Sizes& numbers);

}  // namespace tcosim::engine
