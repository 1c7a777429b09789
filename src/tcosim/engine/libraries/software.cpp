#include "tcosim/engine/libraries/software.hpp"

#include <algorithm>

namespace tcosim::engine {

namespace {

const std::vector<CollectiveMethod>& perfect_methods() {
  static const std::vector<CollectiveMethod> methods = [] {
    std::vector<CollectiveMethod> each;
    for (const Algorithm algorithm : values_of<Algorithm>()) each.emplace_back().algorithm = algorithm;
    return each;
  }();
  return methods;
}

void add_rule_keys(Keys& keys, Rule& rule) {
  keys.add("name", rule.name, "What results call it.").required();
  keys.add("fitted_to_serving", rule.fitted_to_serving,
           "Whether no table times it alone, so that `calibrate` fits its constants to tables of serving or "
           "training.");
}

}  // namespace

bool Rule::suits(const Keys& chip) const {
  const auto has = [&](const Setting& need) {
    const Key& key = chip.find(need);
    if (key.is_numeric()) return key.numeric().get().value_or(0) >= key.number(need) * (1 - 1e-12);
    if (std::holds_alternative<bool*>(key.target)) return *std::get<bool*>(key.target) == parse_flag(need);
    return lower_case(key.value()) == lower_case(trim(need.text));
  };
  return std::ranges::all_of(needs, has) && (unless.empty() || !std::ranges::all_of(unless, has));
}

bool Routine::takes(ElementType dtype) const {
  return dtypes.empty() || std::ranges::count(dtypes, dtype) > 0;
}

SuitedSoftware::SuitedSoftware(const Software* software, hardware::Chip chip) {
  static const Software none;
  const Software& all = software != nullptr ? *software : none;

  const Keys keys = software != nullptr ? hardware::chip_keys(chip) : Keys{};
  for (const Routine& routine : all.routines) {
    if (!routine.suits(keys)) continue;
    routines.push_back(&routine);
    if (routine.exclusive) break;
  }
  for (const CollectiveMethod& method : all.collectives.empty() ? perfect_methods() : all.collectives)
    if (method.suits(keys)) collectives.push_back(&method);
  for (const ServerRule& rule : all.servers)
    if (rule.suits(keys)) servers.push_back(&rule);
  for (const TrainerRule& rule : all.trainers)
    if (rule.suits(keys)) trainers.push_back(&rule);
  merge_entries();
}

void SuitedSoftware::merge_entries() {
  server = merge(servers, server_keys);
  trainer = merge(trainers, trainer_keys);
}

bool SuitedSoftware::runs_matmuls() const {
  return std::ranges::any_of(routines, [](const Routine* routine) {
    return routine->operation == "gemm" || routine->operation == any_operation;
  });
}

Keys routine_keys(Routine& routine) {
  Keys keys = kernel::code_keys(routine.code);
  add_rule_keys(keys, routine);
  keys.add("on_lanes", routine.on_lanes,
           "Whether its matmuls run on the vector lanes, whatever the chip has.");
  keys.add("persistent", routine.persistent,
           "Whether a SIMT block loads its next tile while it stores the last.");
  keys.add(
      "stage_in_registers", routine.stage_in_registers,
      "Whether `stages` counts the registers from which a warp multiplies, which leaves one buffer fewer.");
  keys.add("powers_of_two", routine.rules.powers_of_two,
           "Whether the search tries only powers of two for tiles' sides and for `warps`.");
  keys.add("splits_sums", routine.rules.splits_sums,
           "Whether the search tries values above 1 for a split knob, such as `split_k`.");
  keys.add("in_lockstep", routine.rules.in_lockstep,
           "Whether a block's warps all run the same step. The search then keeps `interleave` at 1, and "
           "where one matmul feeds another, each warp takes whole rows.");
  keys.add("streams_elements", routine.rules.streams_elements,
           "Whether element-wise code streams through a few registers: its loads are issued ahead of it, and "
           "masks, positions and tiles that only a reduction reads are never held.");
  keys.add("in_models_only", routine.in_models_only,
           "Whether it runs only inside a whole model, and not when one kernel is timed.");
  keys.add("exclusive", routine.exclusive,
           "Whether a chip that it suits gets none of the routines after it.");
  keys.add("host", routine.host, "us", "The host's time to issue it, on top of the set-up's.").between(0, 1);
  return keys;
}

Keys collective_keys(CollectiveMethod& method) {
  Keys keys;
  add_rule_keys(keys, method);
  keys.add("algorithm", method.algorithm,
           "Who sends what to whom. The last four dispatch and combine: they send a copy of a token for each "
           "expert, rank or node that it picks, or to every rank.")
      .required();
  keys.add("scope", method.scope,
           "Where it is used: anywhere, for groups within one domain of links, or one host too, or only for "
           "steps through the "
           "network.");
  keys.add("bits", method.bits,
           "The width in which it routes each element of a token; by default, that of the token's type.")
      .between(1, 64);
  keys.add("bytes_per_cycle", method.bytes_per_cycle,
           "The most that its blocks copy, counting what stays on the chip.")
      .between(1, 1e9);
  keys.add("sets_up", method.sets_up, "Whether it takes the chip's `links.setup`.");
  keys.add("most_bytes", method.most_bytes, "MiB", "The largest buffer that it takes.").between(1, 0x1p60);
  keys.add("payload", method.payload, "The share of the links' sustained bandwidth that its data gets.")
      .between(0.01, 1);
  keys.add("trips", method.trips,
           "Link latencies in each step: 1 if flags travel with the data, more if they follow it.")
      .between(0, 1000);
  keys.add("start_cycles", method.start_cycles, "What it adds to the launch.").between(0, 1e9);
  keys.add("handshake", method.handshake, "us",
           "What its protocol adds to that, to agree on buffers and fill its pipeline.")
      .between(0, 1);
  return keys;
}

}  // namespace tcosim::engine
