#include "tcosim/workload/layers/transformer.hpp"

#include <algorithm>

#include "tcosim/support/base/overloaded.hpp"

namespace tcosim::workload {
namespace {

/// Calls `visit(block, count)` for each distinct block of a stack, with the block as its concrete type.
template <class Visit>
void for_each_block(const LayerStack& stack, Visit visit) {
  for (const LayerStack::Slot& slot : stack.slots)
    for (const auto& [block, count] : slot)
      std::visit([&, times = count](const auto& each) { visit(each, times); }, block);
}

}  // namespace

void LayerStack::add(const std::vector<Block>& layer) {
  ++layers;
  slots.resize(std::max(slots.size(), layer.size()));
  for (std::size_t place = 0; place < layer.size(); ++place) {
    Slot& slot = slots[place];
    const auto found = std::ranges::find(slot, layer[place], &Slot::value_type::first);
    ++(found == slot.end() ? slot.emplace_back(layer[place], 0) : *found).second;
  }
}

Transformer Transformer::prediction_module() const {
  Transformer draft = *this;
  draft.decoder = prediction;
  draft.tower = nullptr;
  draft.images = 0;
  draft.fused_states = 2;
  draft.prediction_layers = 0;
  draft.borrows_embeddings = true;
  return draft;
}

std::int64_t Transformer::experts() const {
  std::int64_t most = 0;
  for_each_block(main_stack(),
                 Overloaded{[&](const Moe& moe, std::int64_t) { most = std::max(most, moe.experts); },
                            [](const auto&, std::int64_t) {}});
  return most;
}

std::int64_t Transformer::idle_parameters() const {
  std::int64_t idle = 0;
  for_each_block(main_stack(), Overloaded{[&](const Moe& moe, std::int64_t count) {
                                            idle += count * moe.idle_parameters(width);
                                          },
                                          [](const auto&, std::int64_t) {}});
  return idle;
}

bool Transformer::heads_divide_by(std::int64_t chips) const {
  bool all = true;
  for_each_block(main_stack(), [&](const auto& block, std::int64_t) { all &= block.splits_evenly(chips); });
  return all;
}

bool Transformer::splits_sequences() const {
  bool all = !image || denoiser;
  for_each_block(decoder, Overloaded{[&](const LinearAttention&, std::int64_t) { all = false; },
                                     [&](const CrossAttention&, std::int64_t) { all = false; },
                                     [](const auto&, std::int64_t) {}});
  return all;
}

Bytes Transformer::request_state(const StateLengths& lengths, const Mesh& mesh, ElementType cache) const {
  Bytes bytes;
  for_each_block(decoder, [&](const auto& block, std::int64_t count) {
    const RequestState state = block.state(lengths, mesh);
    bytes += (Bytes{state.cached * bytes_of(cache)} + state.fixed) * count;
  });
  return bytes;
}

std::vector<QuantScheme> Transformer::schemes() const {
  std::vector<QuantScheme> distinct;
  const auto add = [&](const QuantScheme& scheme) {
    if (scheme.format && std::ranges::count(distinct, scheme) == 0) distinct.push_back(scheme);
  };
  for (const LayerStack* stack : {&encoder, &decoder})
    for_each_block(*stack, [&](const auto& block, std::int64_t) {
      for (const auto& [matrix, scheme] : block.schemes) add(scheme);
    });
  add(embedding_scheme);
  add(lm_head.scheme);
  return distinct;
}

}  // namespace tcosim::workload
