#pragma once

#include "helpers/support.hpp"
#include "tcosim/kernel/triton/import.hpp"

// `fixtures/generate.py` has the Triton kernels that the files were printed from.
namespace tcosim::test {

inline std::string ttir_path(const std::string& name) {
  return TCOSIM_SOURCE_DIR "/tests/kernel/triton/fixtures/" + name + ".ttir";
}

inline SourceFile ttir_file(const std::string& name) { return read_file(ttir_path(name)); }

}  // namespace tcosim::test
