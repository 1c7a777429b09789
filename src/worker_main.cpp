#include <cstdio>
#include <cstdlib>

#include "tcosim/engine/detailed/wire.hpp"
#include "tcosim/engine/systemc/serve.hpp"

// SystemC's library needs this name, but its own `main` never runs.
extern "C" __attribute__((visibility("default"))) int sc_main(int /*count*/, char** /*words*/) { return 1; }

int main() {
  setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1);
  const int status = tcosim::engine::serve_order(tcosim::engine::worker_descriptor);
  if (status == 2) std::fputs("tcosim starts this program itself, for --engine detailed.\n", stderr);
  return status;
}
