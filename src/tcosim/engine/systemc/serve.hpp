#pragma once

namespace tcosim::engine {

/// Takes one order from the socket, simulates it, and answers. SystemC builds only one machine in a process.
/// Returns the exit status.
int serve_order(int descriptor);

}  // namespace tcosim::engine
