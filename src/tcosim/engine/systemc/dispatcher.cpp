#include "tcosim/engine/systemc/dispatcher.hpp"

#include <numeric>
#include <queue>

namespace tcosim::engine {

Dispatcher::Dispatcher(const sc_core::sc_module_name& name, const Engine& engine,
                       std::span<RunningLaunch> launches, std::span<const std::unique_ptr<CoreModule>> cores,
                       const MemorySystem& memory, std::uint64_t seed)
    : sc_module(name),
      engine_(engine),
      launches_(launches),
      cores_(cores),
      memory_(memory),
      start_(ticks_of(engine.launch_cycles(0))) {
  if (seed != 0) random_.emplace(seed);
  SC_METHOD(run);
  sensitive << wake_;
}

void Dispatcher::run() {
  if (!has_started_ && now() < start_) return notify_at(wake_, start_);
  if (!has_started_) start_launch();
  for (; !freed_.empty() && freed_.begin()->first <= now(); freed_.erase(freed_.begin())) {
    const auto [core, slot] = freed_.begin()->second;
    if (next_block_ < blocks_.size()) {
      cores_[core]->begin(slot, {blocks_[next_block_++]}, now());
    } else {
      --slots_in_use_;
    }
  }
  if (!freed_.empty()) notify_at(wake_, freed_.begin()->first);
  if (slots_in_use_ > 0) return;
  // Results are in DRAM before the next launch starts.
  start_ = std::max(now(), memory_.drained());
  for (const auto& core : cores_) {
    core->fill(now(), Cause::Idle);
    core->fill(start_, Cause::Stores);
  }
  has_started_ = false;
  if (++launch_ < launches_.size()) notify_at(wake_, start_ += ticks_of(engine_.launch_cycles(launch_)));
}

void Dispatcher::start_launch() {
  has_started_ = true;
  RunningLaunch& launch = launches_[launch_];
  const ConcreteLaunch& bound = launch.bound();
  const auto slots =
      static_cast<std::size_t>(std::min(bound.resident, ceil_div(bound.blocks, std::ssize(cores_))));
  for (std::size_t core = 0; core < cores_.size(); ++core) {
    cores_[core]->prepare(launch, slots, [this, core](std::size_t slot, Ticks time) {
      freed_.emplace(time, std::pair{core, slot});
      notify_at(wake_, time);
    });
  }
  order_blocks(static_cast<std::int64_t>(slots * cores_.size()));
  if (launch.is_persistent()) return deal(slots);
  slots_in_use_ = next_block_ = std::min(blocks_.size(), slots * cores_.size());
  for (std::size_t i = 0; i < next_block_; ++i)
    cores_[i % cores_.size()]->begin(i / cores_.size(), {blocks_[i]}, now());
}

void Dispatcher::order_blocks(std::int64_t wave) {
  blocks_.resize(launches_[launch_].bound().blocks);
  std::iota(blocks_.begin(), blocks_.end(), 0);
  // std::shuffle differs between standard libraries.
  for (std::int64_t i = 0; random_ && i < std::ssize(blocks_); ++i)
    std::swap(blocks_[i], blocks_[i - (*random_)() % (i % wave + 1)]);
}

void Dispatcher::deal(std::size_t slots) {
  RunningLaunch& launch = launches_[launch_];
  std::vector<std::int64_t> weights(blocks_.size(), 1);
  if (launch.bound().is_irregular && cores_.size() * slots > 1) {
    for (const std::int64_t block : blocks_) weights[block] = launch.weight_of(block);
    std::ranges::stable_sort(blocks_, std::greater{}, [&](std::int64_t block) { return weights[block]; });
  }
  // The core with the least work takes the next block, into its slot with the least.
  using Load = std::pair<std::int64_t, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::size_t core = 0; core < cores_.size(); ++core) loads.emplace(0, core);
  std::vector<std::pair<std::int64_t, std::vector<std::int64_t>>> hands(cores_.size() * slots);
  for (const std::int64_t block : blocks_) {
    const auto [load, core] = loads.top();
    loads.pop();
    loads.emplace(load + weights[block], core);
    auto& [sum, hand] = *std::ranges::min_element(std::span(hands).subspan(core * slots, slots), {},
                                                  [](const auto& each) { return each.first; });
    sum += weights[block];
    hand.push_back(block);
  }
  next_block_ = blocks_.size();
  for (std::size_t i = 0; i < hands.size(); ++i) {
    if (hands[i].second.empty()) continue;
    cores_[i / slots]->begin(i % slots, std::move(hands[i].second), now());
    ++slots_in_use_;
  }
}

Ticks Dispatcher::end() const {
  if (launch_ == launches_.size()) return start_;
  for (const auto& core : cores_)
    if (const std::vector<BlockedStream> stuck = core->stuck(); !stuck.empty())
      throw_deadlock(launches_[launch_].launch(), stuck);
  throw std::logic_error("the simulation stopped, though no block waits");
}

}  // namespace tcosim::engine
