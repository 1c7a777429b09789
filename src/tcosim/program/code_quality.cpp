#include "tcosim/program/code_quality.hpp"

namespace tcosim {

Keys code_keys(CodeQuality& code) {
  Keys keys;
  keys.add("code.products", code.products,
           "The share of the chip's sustained rate at which it issues matrix products.")
      .between(0.01, 1);
  keys.add("code.vector", code.vector,
           "The share of its vector instructions that do the kernel's arithmetic.")
      .between(0.01, 1);
  keys.add("code.loads", code.loads, "The share of a core's path from memory that its loads can fill.")
      .between(0.01, 1);
  keys.add("code.dram", code.dram,
           "The share of the chip's sustained DRAM bandwidth that its accesses reach.")
      .between(0.01, 1);
  keys.add("code.start_cycles", code.start_cycles,
           "What it adds to the first launch: reading arguments, filling instruction caches, tiny helper "
           "kernels.")
      .between(0, 1e9);
  keys.add("code.restart_cycles", code.restart_cycles, "What it adds to each later launch.").between(0, 1e9);
  keys.add("code.block_cycles", code.block_cycles,
           "Cycles for which each block works out addresses before its first transfer.")
      .between(0, 1e6);
  keys.add("code.sync_cycles", code.sync_cycles,
           "What it adds to each wait: barriers, and fetching the first fragments of a tile.")
      .between(0, 1e6);
  return keys;
}

}  // namespace tcosim
