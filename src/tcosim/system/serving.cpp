#include "tcosim/system/serving.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "tcosim/system/sustained.hpp"

namespace tcosim {
namespace {

class BatchSearch {
 public:
  BatchSearch(const Decoder& model, const Workload& workload, Mapper& mapper)
      : model_(model),
        workload_(workload),
        mapper_(mapper),
        chip_(mapper.machine().chip),
        structure_{workload.dtype(model)},
        element_{bytes_of(structure_.dtype)},
        prefill_(build_graph(model, {1, workload.prompt_tokens, workload.prompt_tokens})),
        weights_(element_ * prefill_.parameters()),
        cache_for_each_(element_ * model.kv_elements(workload.prompt_tokens + workload.output_tokens)) {}

  Serving run() {
    const std::int64_t least = std::max<std::int64_t>(workload_.batch, 1);
    check_memory(least);
    check_targets(at(least));
    // With no decoding, requests gain nothing from company.
    if (workload_.batch > 0 || workload_.output_tokens == 1) return at(least);
    const std::int64_t largest = largest_on_target(largest_in_memory());
    // Time rises in steps, so a batch that just fills its tiles can beat a larger one.
    for (std::int64_t tile = 8; tile < largest; tile *= 2) {
      at(largest / tile * tile);
      if (tile * 8 > largest) at(tile);
    }
    const Serving* best = &at(least);
    for (const auto& [batch, serving] : tried_)
      if (strain(serving) <= 1 && serving.tokens_per_second > best->tokens_per_second) best = &serving;
    return *best;
  }

 private:
  /// Decoding attends to the prompt and, on average, half the answer.
  OperatorGraph decode_graph(std::int64_t batch) const {
    return build_graph(model_, {batch, 1, workload_.prompt_tokens + workload_.output_tokens / 2});
  }

  Bytes activations(std::int64_t batch) const {
    return element_ * std::max(prefill_.peak_live_elements(), decode_graph(batch).peak_live_elements());
  }
  /// Each request has room for its whole answer from the start.
  Bytes memory(std::int64_t batch) const { return weights_ + cache_for_each_ * batch + activations(batch); }
  Bytes usable() const { return chip_.dram.size * workload_.usable_memory; }

  void check_memory(std::int64_t batch) const {
    if (memory(batch) <= usable()) return;
    throw Infeasible(fmt::format(
        "{} needs {} for a batch of {} (weights {}, KV cache {}, activations {}), but {} of {}'s {} are "
        "usable",
        model_.name, to_string(memory(batch)), batch, to_string(weights_), to_string(cache_for_each_ * batch),
        to_string(activations(batch)), to_string(usable()), chip_.name, to_string(chip_.dram.size)));
  }

  void check_targets(const Serving& serving) const {
    const auto check = [&](std::string_view what, Seconds time, Seconds target) {
      if (target.value > 0 && time > target)
        throw Infeasible(fmt::format("{} takes {} {} with a batch of {}, but the target is {}", chip_.name,
                                     to_string(time), what, serving.batch, to_string(target)));
    };
    check("to the first token", serving.ttft, workload_.ttft);
    check("for each token", serving.tpot, workload_.tpot);
  }

  /// Time over target, for the tighter of the two.
  double strain(const Serving& serving) const {
    return std::max(workload_.ttft.value > 0 ? serving.ttft / workload_.ttft : 0,
                    workload_.tpot.value > 0 ? serving.tpot / workload_.tpot : 0);
  }

  std::int64_t largest_in_memory() const {
    std::int64_t fits = 1;
    for (std::int64_t step = batch_limit; step > 0; step /= 2)
      if (fits + step <= batch_limit && memory(fits + step) <= usable()) fits += step;
    return fits;
  }

  /// Times are nearly linear in the batch, so interpolation finds the edge in a few steps. Every third step
  /// halves the range, in case they are not.
  std::int64_t largest_on_target(std::int64_t high) {
    if (strain(at(high)) <= 1) return high;
    std::int64_t low = 1;
    for (int step = 1; high - low > 1; ++step) {
      const double below = strain(at(low));
      const double share = step % 3 == 0 ? 0.5 : (1 - below) / (strain(at(high)) - below);
      const std::int64_t middle =
          std::clamp(low + static_cast<std::int64_t>(std::llround(share * static_cast<double>(high - low))),
                     low + 1, high - 1);
      (strain(at(middle)) <= 1 ? low : high) = middle;
    }
    return low;
  }

  /// Adds a pass's operators and energy to the round, and returns the time of one pass.
  Seconds add_pass(Serving& serving, Joules& energy, const OperatorGraph& graph, Phase phase,
                   std::int64_t passes) {
    std::vector<Operator> operators = graph.operators();
    std::vector<Repeated> kernels;
    kernels.reserve(operators.size());
    for (const Operator& op : operators)
      kernels.push_back({&mapper_.best(op, structure_), static_cast<double>(op.count)});
    const Sustained pass = run_sustained(kernels, mapper_.machine(), mapper_.engine());
    for (std::size_t i = 0; i < operators.size(); ++i)
      serving.operators.push_back(
          {std::move(operators[i]), phase, kernels[i].times * passes, kernels[i].mapped, pass.estimates[i]});
    energy += pass.energy * passes;
    return pass.time;
  }

  const Serving& at(std::int64_t batch) {
    if (const auto known = tried_.find(batch); known != tried_.end()) return known->second;
    Serving serving{.batch = batch, .weights = weights_, .memory = memory(batch)};
    const std::int64_t steps = workload_.output_tokens - 1;
    Joules energy;
    serving.prefill = add_pass(serving, energy, prefill_, Phase::Prefill, batch);
    if (steps > 0) {
      serving.decode_step = add_pass(serving, energy, decode_graph(batch), Phase::Decode, steps);
      serving.tpot = serving.decode_step + serving.prefill * (batch - 1) / steps;
    }
    serving.ttft = serving.prefill + (batch > 1 ? serving.decode_step : Seconds{});
    serving.round = serving.prefill * batch + serving.decode_step * steps;
    serving.tokens_per_second = static_cast<double>(batch * workload_.output_tokens) / serving.round.value;
    serving.mean_power = energy / serving.round;
    return tried_.emplace(batch, std::move(serving)).first->second;
  }

  const Decoder& model_;
  const Workload& workload_;
  Mapper& mapper_;
  const Chip& chip_;
  Structure structure_;
  Bytes element_;
  OperatorGraph prefill_;
  Bytes weights_;
  Bytes cache_for_each_;
  std::map<std::int64_t, Serving> tried_;
};

}  // namespace

Bound Serving::bound() const {
  EnumArray<Bound, Seconds> times;
  for (const OperatorRun& run : operators) times[run.estimate.bound] += run.time();
  return times.largest();
}

Serving serve(const Decoder& model, const Workload& workload, Mapper& mapper) {
  return BatchSearch(model, workload, mapper).run();
}

}  // namespace tcosim
