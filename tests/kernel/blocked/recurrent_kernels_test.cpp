// The kernels of state-space layers and of the delta rule, against their recurrences token by token.

#include "helpers/kernel_values.hpp"

namespace tcosim::test::values {
namespace {

constexpr Index heads = 2;
constexpr Index key_dim = 4;
constexpr Index value_dim = 5;

/// Two heads that share their queries and keys.
struct Recurrence {
  Recurrence(Index length, bool corrects, bool by_channel)
      : sizes(fmt::format("heads=2,key_heads=1,length={},key_dim=4,value_dim=5", length)),
        inputs{{"q", fractions(length, key_dim, 1)},
               {"k", fractions(length, key_dim, 2).rowwise().normalized()},
               {"v", fractions(heads * length, value_dim, 3)},
               {"rate", fractions(heads * length, 1, 4).cwiseAbs()},
               {"decay", -0.2 * fractions(heads * length, by_channel ? key_dim : 1, 5).cwiseAbs()},
               {"before", fractions(heads * key_dim, value_dim, 6)}},
        out(heads * length, value_dim),
        last_states(heads * key_dim, value_dim),
        all_states(heads * length * key_dim, value_dim) {
    for (Index head = 0; head < heads; ++head) {
      Matrix state = inputs.at("before").middleRows(head * key_dim, key_dim);
      for (Index token = 0; token < length; ++token) {
        const Index row = head * length + token;
        for (Index channel = 0; channel < key_dim; ++channel)
          state.row(channel) *= std::exp(inputs.at("decay")(row, by_channel ? channel : 0));
        const Matrix key = inputs.at("k").row(token);
        Matrix value = inputs.at("v").row(row);
        if (corrects) value -= key.lazyProduct(state);
        state += inputs.at("rate")(row) * key.transpose().lazyProduct(value);
        out.row(row) = inputs.at("q").row(token).lazyProduct(state);
        all_states.middleRows(row * key_dim, key_dim) = state;
      }
      last_states.middleRows(head * key_dim, key_dim) = state;
    }
  }

  std::string sizes;
  Matrices inputs;
  Matrix out;
  Matrix last_states;
  Matrix all_states;
};

TEST(RecurrentKernels, MambasChunkedScan) {
  const Recurrence expected(11, false, false);
  expect_outputs("ssm_scan", expected.sizes, {"chunk=1,tile_v=8", "chunk=4,tile_v=2", "chunk=16,tile_v=4"},
                 expected.inputs, {{"out", expected.out}, {"after", expected.last_states}});
}

TEST(RecurrentKernels, TheGatedDeltaRuleInChunks) {
  for (const bool by_channel : {false, true}) {
    const Recurrence expected(37, true, by_channel);
    expect_outputs("delta_rule", fmt::format("{},by_channel={:d}", expected.sizes, by_channel),
                   {"chunk=16,tile_v=2", "chunk=64,tile_v=8"}, expected.inputs,
                   {{"out", expected.out}, {"after", expected.last_states}});
  }
}

TEST(RecurrentKernels, DecodeKeepsTheStateAfterEachToken) {
  for (const auto& [corrects, by_channel] : {std::pair{false, false}, {true, false}, {true, true}}) {
    const Recurrence expected(3, corrects, by_channel);
    expect_outputs(
        "state_step", fmt::format("{},corrects={:d},by_channel={:d}", expected.sizes, corrects, by_channel),
        {"tile_v=2", "tile_v=8"}, expected.inputs, {{"out", expected.out}, {"after", expected.all_states}});
  }
}

}  // namespace
}  // namespace tcosim::test::values
