#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "tcosim/engine/libraries/software.hpp"
#include "tcosim/engine/tuner/search.hpp"
#include "tcosim/kernel/passes/lower.hpp"

namespace tcosim::engine {

/// The catalogue's kernels, parsed once. Threads may share one.
class KernelLibrary {
 public:
  KernelLibrary();
  const kernel::Kernel& at(const std::string& name) const { return kernels_.at(name); }

 private:
  std::map<std::string, kernel::Kernel> kernels_;
};

/// A program with its schedule. It points into the backend that made it.
struct Mapped {
  const Executable* executable;
  Mapping mapping;
  /// Null for perfect code.
  const Routine* routine = nullptr;

  /// Whether a routine for this very kernel runs it. Measurements cover only those.
  bool is_from_library() const { return routine != nullptr && routine->operation != any_operation; }
};

/// The kernels that one call runs, in order. The last is the call's own.
using Plan = std::vector<Mapped>;

/// One kernel of a call, with its sizes but no schedule yet.
struct Unscheduled {
  const Executable* executable;
  const Routine* routine;
  kernel::SymbolValues given;
  SearchOptions options;
};

/// Finds the schedules of a call's kernels. `pins` fix some knobs of the last.
Plan schedule(std::span<const Unscheduled> kernels, const kernel::Sizes& pins,
              const hardware::Machine& machine, Engine& engine);

/// One software on one machine. A call that a routine suits gets the fastest schedule on its menu, which is
/// the *library* mode; any other gets the *best*. Threads may share one, each with its own engine.
class Backend {
 public:
  /// All three must outlive it. `software` may be null.
  Backend(const KernelLibrary& library, const hardware::Machine& machine, const Software* software,
          bool runs_models = false);

  const hardware::Machine& machine() const { return machine_; }
  /// The kernels that a call runs. `arguments` are sizes of the kernel `operation`, and `pins` fix some
  /// knobs.
  std::vector<Unscheduled> resolve(const std::string& operation, const Settings& arguments,
                                   const kernel::Structure& structure, const Settings& pins = {});
  /// The same with their schedules.
  Plan plan(const std::string& operation, const Settings& arguments, const kernel::Structure& structure,
            const Settings& pins, Engine& engine);
  /// Any kernel, which must outlive the backend; as the software compiles it, if it can.
  Unscheduled compiled(const kernel::Kernel& kernel, const Settings& arguments,
                       const kernel::Structure& structure, const Settings& pins = {});
  /// Takes in a change of the whole machine. Returns whether its programs still hold; if not, they are gone.
  bool retarget();
  /// Brings the programs up to date after a change to their routines' `code`. No thread may be using them.
  void refresh();

 private:
  class Planner;
  std::vector<const Routine*> suited_routines() const;
  const Executable& lowered(const kernel::Kernel& kernel, const Routine* routine,
                            const kernel::Structure& structure);

  const KernelLibrary& library_;
  const hardware::Machine& machine_;
  const Software* software_;
  bool runs_models_;
  /// The chip for which the programs were lowered, and the routines that suit it.
  hardware::Chip target_;
  std::vector<const Routine*> routines_;
  std::mutex lowering_;
  std::map<std::tuple<const kernel::Kernel*, const Routine*, kernel::Structure>, Executable> executables_;
};

/// Lowers a kernel as a routine's code has it, or with none, into perfect code.
kernel::Program lower_with(const Routine* routine, const kernel::Kernel& kernel, const hardware::Chip& chip,
                           kernel::Structure structure);

/// The routine with which this software compiles any kernel on this chip; null if none suits it. Throws if
/// the software is no compiler.
const Routine* compiler_of(const Software& software, const hardware::Chip& chip, ElementType dtype,
                           const Location& where);

Settings as_settings(const kernel::Sizes& numbers);

}  // namespace tcosim::engine
