#pragma once

#include "tcosim/base/keys.hpp"
#include "tcosim/workload/decoder.hpp"

namespace tcosim {

inline constexpr std::int64_t batch_limit = 1 << 14;

enum class Task : std::uint8_t { Serve };
constexpr auto names_of(Task /*unused*/) { return name_list("serve"); }

/// Narrower types would need scales and quantising steps, which the graphs do not have.
enum class Precision : std::uint8_t { Model, Bf16, Fp16, Fp32 };
constexpr auto names_of(Precision /*unused*/) { return name_list("model", "bf16", "fp16", "fp32"); }

/// What is asked of a design. `workload_keys` says what each member means.
struct Workload {
  Reference model;
  Task task = Task::Serve;
  Precision precision = Precision::Model;
  std::int64_t prompt_tokens = 1024;
  std::int64_t output_tokens = 256;
  /// Zero where there is no target, or no pin.
  Seconds ttft;
  Seconds tpot;
  std::int64_t batch = 0;
  std::int64_t chips = 1;
  double usable_memory = 0.92;

  ElementType dtype(const Decoder& decoder) const;
};

Keys workload_keys(Workload& workload);

Workload parse_workload(const Settings& settings, const Location& where);

}  // namespace tcosim
