#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tcosim/api/inputs.hpp"

namespace tcosim::api {

/// Sizes or knobs, by name.
using Values = std::map<std::string, std::int64_t>;

/// A value for each of a problem's `knobs()`, in their order. A 0 leaves that knob to be searched, which
/// takes longer and allocates.
using Schedule = std::vector<std::int64_t>;

/// Why a schedule cannot run. Later releases may add causes.
enum class Misfit : std::uint8_t {
  None,
  /// The core's own memory: shared memory on a GPU.
  Scratchpad,
  Registers,
  Warps,
  /// A knob is out of range, or the kernel's requirements are not met.
  Invalid,
};

struct Estimate {
  Misfit misfit = Misfit::None;
  /// Time and energy of one call with a cold cache, launches included. Both are infinite if it does not fit.
  double seconds = 0;
  double joules = 0;
  /// The bottleneck: "matrix", "vector", "special", "load", "store", "dram", "latency" or "launch". The text
  /// lasts as long as the program.
  std::string_view bound;
  /// One block's footprint on its core. If a memory is too small, its field holds the bytes needed.
  double scratchpad_bytes = 0;
  double register_bytes = 0;
  /// What a compiler spills from one block's registers to memory.
  double spilled_bytes = 0;

  bool fits() const { return misfit == Misfit::None; }
};

struct Choice {
  Schedule schedule;
  Estimate estimate;
};

struct Options {
  /// The element type, such as "fp16" or "int8".
  std::string dtype = "bf16";
  /// Whether calls follow each other for long enough that the power cap may lower the clock, as in `tcosim
  /// kernel`.
  bool sustained = false;
  /// The compiler to model: "triton", or the path of a software file with a routine for any kernel. With
  /// none, or on a chip that it does not suit, the code is perfect.
  std::string software;
  /// A cap on each thread's registers, as Triton's `maxnreg`; 0 for none. More blocks may then share a core.
  /// A compiler spills the rest, and perfect code that needs more does not fit. Systolic cores ignore it.
  std::int64_t max_registers = 0;
};

/// A kernel with its sizes, lowered onto a chip. It is immutable and cheap to copy, and any number of threads
/// may use one at once. Each thread keeps about 300 KiB of scratch, so that estimates allocate nothing.
class TCOSIM_API Problem {
 public:
  Problem(const Chip& chip, const Kernel& kernel, const Values& sizes, const Options& options = {});

  /// The same kernel and chip with other sizes. The kernel is not lowered again.
  Problem with_sizes(const Values& sizes) const;

  /// The kernel's own knobs, then those that lowering adds for this chip: `stages`, `warps`, `interleave`.
  const std::vector<std::string>& knobs() const;
  /// Builds a schedule from named knobs. Those that are left out are 0.
  Schedule schedule(const Values& knobs) const;

  Estimate estimate(std::span<const std::int64_t> schedule) const;
  /// Estimates a batch. `schedules` holds one schedule after another, as many as there are `results`.
  void estimate(std::span<const std::int64_t> schedules, std::span<Estimate> results) const;
  /// Why a schedule does not fit, with the numbers; empty if it does.
  std::string why_not(std::span<const std::int64_t> schedule) const;

  /// The schedules that fit and keep the pinned knobs, of those that tcosim's own search would consider.
  std::vector<Schedule> legal(const Values& pins = {}) const;
  /// The `count` fastest of the `legal` schedules, fastest first; ties keep their order.
  std::vector<Choice> best(std::size_t count, const Values& pins = {}) const;

 private:
  struct Lowered;
  class Run;

  std::shared_ptr<const Lowered> lowered_;
  /// A value for each symbol of the lowered program.
  std::vector<std::int64_t> symbols_;
};

}  // namespace tcosim::api
