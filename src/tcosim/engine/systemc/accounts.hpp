#pragma once

#include "tcosim/engine/detailed/simulation.hpp"
#include "tcosim/engine/systemc/ticks.hpp"

namespace tcosim::engine {

/// Where the cycles of all ledgers went, summed.
struct Accounts {
  EnumArray<Cause, double> causes;
  std::vector<InstructionCost> instructions;
};

/// Stall accounting: attributes each tick of one warp scheduler, or of a systolic core, to one cause.
class Ledger {
 public:
  explicit Ledger(Accounts& accounts) : accounts_(&accounts) {}

  /// Attributes the unclaimed ticks up to `until` to `cause`, and returns how many there were.
  Ticks fill(Ticks until, Cause cause) {
    const Ticks open = std::max<Ticks>(0, until - covered_);
    accounts_->causes[cause] += static_cast<double>(open);
    covered_ += open;
    return open;
  }

  /// Attributes the stall before an instruction starts. Its last `sync` ticks are the wait's own cost.
  void wait(Ticks start, Ticks sync, Cause cause, int instruction) {
    if (start <= covered_) return;
    accounts_->instructions[instruction].waited += static_cast<double>(start - covered_);
    fill(start - sync, cause);
    fill(start, Cause::Sync);
  }

  void work(Ticks end, Ticks busy, Cause cause, int instruction) {
    accounts_->instructions[instruction].busy += static_cast<double>(busy);
    fill(end, cause);
  }

 private:
  Accounts* accounts_;
  Ticks covered_ = 0;
};

}  // namespace tcosim::engine
