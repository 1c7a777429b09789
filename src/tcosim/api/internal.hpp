#pragma once

#include "tcosim/api/inputs.hpp"
#include "tcosim/hardware/chip/machine.hpp"
#include "tcosim/kernel/blocked/kernel.hpp"

// What the installed headers hide. This one is not installed.

namespace tcosim::api {

struct Chip::Data {
  hardware::Machine machine;
};

struct Kernel::Data {
  kernel::Kernel kernel;
};

/// Callers know only `Error`.
template <class Action>
auto guarded(Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw Error(error.what());
  } catch (const Infeasible& infeasible) {
    throw Error(infeasible.what());
  }
}

}  // namespace tcosim::api
