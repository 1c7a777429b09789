#pragma once

#include <string>

#include "tcosim/system/serving/steady_state.hpp"

namespace tcosim::system {

/// The command that starts one replica of this plan on its engine, from the software's `launch` keys; empty
/// if it has none. `round` has its typical iterations, which decide how tokens are exchanged.
std::string launch_command(Replica& replica, const Round& round);

}  // namespace tcosim::system
