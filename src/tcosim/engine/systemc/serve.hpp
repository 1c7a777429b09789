#pragma once

namespace tcosim::engine {

/// Reads one `SimulationRequest` from the socket, simulates it, replies, and returns the exit status. A
/// worker serves only one, because SystemC elaborates only once in a process.
int serve_order(int descriptor);

}  // namespace tcosim::engine
