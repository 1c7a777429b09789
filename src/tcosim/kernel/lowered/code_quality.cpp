#include "tcosim/kernel/lowered/code_quality.hpp"

namespace tcosim::kernel {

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
  keys.add("code.stores", code.stores,
           "The same for its stores: 1/16 if each 16-bit element takes a sector of its own.")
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
  keys.add("code.warp_cycles", code.warp_cycles,
           "Cycles of a SIMT core's scratchpad that each warp takes for each product, beside its operands: "
           "barriers, and issuing copies.")
      .between(0, 1e6);
  keys.add("code.exposed_reads", code.exposed_reads,
           "Of a SIMT product's arithmetic and its traffic in the scratchpad, the share of the shorter that "
           "the longer does not hide.")
      .between(0, 1);
  keys.add("code.exposed_unbuffered", code.exposed_unbuffered,
           "The same, if it is more, where a factor has a single buffer, so that no fragments can be read "
           "early.")
      .between(0, 1);
  keys.add("code.drift", code.drift,
           "The share of their run by which blocks that share data fall out of step, after the first wave.")
      .between(0, 1);
  keys.add("code.run_bytes", code.run_bytes,
           "Each run of neighbouring bytes takes DRAM as long as this many more would, if loads do not fetch "
           "ahead.")
      .between(0, 1e6);
  keys.add("code.multicasts", code.multicasts, "Whether blocks share their loads, where the chip can.");
  keys.add("code.spills", code.spills,
           "Whether a block with too few registers spills to the cache. Otherwise it does not fit.");
  return keys;
}

}  // namespace tcosim::kernel
