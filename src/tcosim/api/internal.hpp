#pragma once

#include "tcosim/api/inputs.hpp"
#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/kernel/blocked/kernel.hpp"

// What the installed headers hide. This one is not installed.

namespace tcosim::api {

struct Chip::Data {
  explicit Data(const hardware::ChipDescription& description)
      : chip(description.chip), machine(hardware::Silicon(description).machine) {}

  hardware::Chip chip;
  hardware::Machine machine;
};

struct Kernel::Data {
  kernel::Kernel kernel;
};

/// Runs `action`, turning internal exceptions into `Error`, the only one that callers know.
template <class Action>
auto guarded(Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw Error(error.what());
  } catch (const InfeasibleError& infeasible) {
    throw Error(infeasible.what());
  }
}

}  // namespace tcosim::api
