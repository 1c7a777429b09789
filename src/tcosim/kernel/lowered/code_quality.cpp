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
  keys.add("code.exposed_alone", code.exposed_alone,
           "What that share grows by where each warp is alone on its scheduler, unless products are "
           "asynchronous.")
      .between(0, 1);
  keys.add("code.product_cycles", code.product_cycles,
           "Cycles for which a SIMT core's matrix units idle at each product, around its barrier.")
      .between(0, 1e6);
  keys.add("code.async_cycles", code.async_cycles,
           "What asynchronous products add to that: their fences, and the wait for their end.")
      .between(0, 1e6);
  keys.add("code.stagger", code.stagger,
           "Where warps share a scheduler and each takes whole rows, the share of the vector work between "
           "two products that runs under other warps' products.")
      .between(0, 0.9);
  keys.add("code.drift", code.drift,
           "The largest share of their run by which blocks that share data fall out of step.")
      .between(0, 1);
  keys.add("code.wave_drift", code.wave_drift,
           "The share by which they do in one wave. It grows with the root of the waves after the first.")
      .between(0, 1);
  keys.add("code.rival_drift", code.rival_drift, "What each other block on the same core adds to that.")
      .between(0, 1);
  keys.add("code.run_bytes", code.run_bytes,
           "Each run of neighbouring bytes takes DRAM as long as this many more would, if loads do not fetch "
           "ahead.")
      .between(0, 1e6);
  keys.add("code.fixed_registers", code.fixed_registers,
           "Registers that a SIMT thread needs whatever its tiles: counters, indices and temporaries.")
      .between(1, 1024);
  keys.add("code.address_registers", code.address_registers,
           "Registers for each 16-byte load that a thread issues in one trip of a loop: its pointer, its "
           "mask and its place in the scratchpad.")
      .between(0, 64);
  keys.add("code.fragment_steps", code.fragment_steps,
           "The steps along a matmul's sum, of one instruction each, whose operands a warp holds in "
           "registers at once.")
      .between(0, 64);
  keys.add("code.staged_loads", code.staged_loads,
           "The share of a trip's loads that wait in registers at once, where a single stage sends them that "
           "way.")
      .between(0, 1);
  keys.add("code.multicasts", code.multicasts, "Whether blocks share their loads, where the chip can.");
  keys.add("code.spills", code.spills,
           "Whether a block with too few registers spills to the cache. Otherwise it does not fit.");
  return keys;
}

}  // namespace tcosim::kernel
