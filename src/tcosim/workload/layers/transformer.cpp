#include "tcosim/workload/layers/transformer.hpp"

#include <algorithm>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::workload {
namespace {

template <class Half>
void tally(std::vector<std::pair<Half, std::int64_t>>& halves, const Half& half) {
  const auto found = std::ranges::find(halves, half, &std::pair<Half, std::int64_t>::first);
  ++(found == halves.end() ? halves.emplace_back(half, 0) : *found).second;
}

}  // namespace

void LayerStack::add(const Mixer& mixer, const Mlp& mlp) {
  ++layers;
  tally(mixers, mixer);
  tally(mlps, mlp);
}

std::int64_t Transformer::experts() const {
  std::int64_t most = 0;
  for (const auto& [mlp, count] : main_stack().mlps) most = std::max(most, mlp.experts);
  return most;
}

bool Transformer::heads_divide_by(std::int64_t chips) const {
  return std::ranges::all_of(main_stack().mixers, [&](const auto& each) {
    const Mixer& mixer = each.first;
    return mixer.heads % chips == 0 && (mixer.kv_heads % chips == 0 || chips % mixer.kv_heads == 0);
  });
}

double Transformer::kv_elements(std::int64_t context, std::int64_t tensor) const {
  double elements = 0;
  for (const auto& [mixer, count] : decoder.mixers) {
    if (mixer.kind == Mixing::Linear) continue;
    const std::int64_t row = mixer.kind == Mixing::Latent
                                 ? mixer.kv_rank + mixer.rotary_dim
                                 : 2 * ceil_div(mixer.kv_heads, tensor) * mixer.head_dim;
    elements +=
        static_cast<double>(count) * row * (mixer.window > 0 ? std::min(context, mixer.window) : context);
  }
  return elements;
}

Bytes Transformer::state_bytes(std::int64_t tensor) const {
  double elements = 0;
  for (const auto& [mixer, count] : decoder.mixers) {
    if (mixer.kind != Mixing::Linear) continue;
    const double values = static_cast<double>(ceil_div(mixer.heads, tensor)) * mixer.value_dim;
    const double convolved = values + 2.0 * ceil_div(mixer.kv_heads, tensor) * mixer.head_dim;
    elements += count * (values * mixer.head_dim + convolved * (mixer.taps - 1));
  }
  return Bytes{elements * bytes_of(ElementType::Fp32)};
}

std::int64_t Transformer::idle_parameters() const {
  std::int64_t idle = 0;
  for (const auto& [mlp, count] : main_stack().mlps) {
    const std::int64_t inner = mlp.width * (mlp.is_gated ? 2 : 1);
    idle += count * (mlp.experts - mlp.chosen) *
            (width * (inner + mlp.width) + (mlp.experts_have_bias ? inner + width : 0));
  }
  return idle;
}

std::vector<QuantScheme> Transformer::schemes() const {
  std::vector<QuantScheme> distinct;
  const auto add = [&](const QuantScheme& scheme) {
    if (scheme.format != nullptr && std::ranges::count(distinct, scheme) == 0) distinct.push_back(scheme);
  };
  const auto add_halves = [&](const auto& halves) {
    for (const auto& [half, count] : halves)
      for (const auto& [matrix, scheme] : half.schemes) add(scheme);
  };
  for (const LayerStack* stack : {&encoder, &decoder}) {
    add_halves(stack->mixers);
    add_halves(stack->mlps);
  }
  add(table_scheme);
  add(lm_head.scheme);
  return distinct;
}

}  // namespace tcosim::workload
