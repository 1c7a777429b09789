#include "tcosim/workload/graph/fuse.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "tcosim/workload/graph/editable_graph.hpp"

namespace tcosim::workload {
namespace {

using Id = EditableGraph::Id;
using Group = EditableGraph::Group;
using Read = EditableGraph::Read;
using enum Primitive;

/// Longer than any pattern that is matched. It bounds each search.
constexpr std::size_t pattern_limit = 16;

bool has_epilogue(const EditableGraph& flow, Id id) { return flow.traits(id).has_epilogue; }

/// Whether the operator only scales or shifts one input by constants.
bool is_affine(const EditableGraph& flow, Id id) {
  return flow.kind(id) >= Add && flow.kind(id) <= Affine && flow.reads(id).size() == 1;
}

/// The longest run of steps after `start` that keep its element count, pass `admits`, and can be fused: only
/// the last step's result is used outside the run. Empty if there is no such run.
template <class Admits>
Group steps_after(EditableGraph& flow, Id start, Admits admits) {
  Group found;
  Group closed;
  Group next = flow.readers(start);
  while (!next.empty() && found.size() < pattern_limit) {
    const Id id = next.extract(next.begin()).value();
    if (!flow.is_step(id) || !flow.can_share_kernel(start, id) ||
        flow[id].result.elements() != flow[start].result.elements() || !admits(id, found))
      break;
    found.insert(id);
    if (flow.stays_within(start, found) && std::ranges::all_of(found, [&](Id member) {
          return member == id || flow.stays_within(member, found);
        }))
      closed = found;
    next.merge(flow.readers(id));
  }
  return closed;
}

/// Drops a transpose or a scalar multiply that feeds only matmuls or convolutions. Matrix units read either
/// layout, and a scalar factor can be applied in the epilogue.
void fuse_operand(EditableGraph& flow, Id id) {
  const bool scales = flow.kind(id) == Multiply && is_affine(flow, id) && flow[id].size("vectors") == 0;
  if ((flow.kind(id) != Transpose && !scales) || flow[id].parameters() > 0) return;
  const Group readers = flow.readers(id);
  if (flow.stays_within(id, readers) &&
      std::ranges::all_of(readers, [&](Id reader) { return has_epilogue(flow, reader); }))
    flow.bypass(id);
}

/// If `centred` is x - mean(x) and only the group needs it, adds both steps to the group and returns x.
std::optional<Read> take_centring(EditableGraph& flow, Id centred, Id like, Group& group) {
  const std::vector<Read> terms = flow.reads(centred);
  if (flow.kind(centred) != Add || terms.size() != 2 || !flow.stays_within(centred, group))
    return std::nullopt;
  const Id mean = terms[1].from;
  if (!flow.is(mean, OpKind::Reduce) || flow[mean].sizes != flow[like].sizes ||
      flow.only_reader(mean) != centred || flow.reads(mean).at(0).from != terms[0].from)
    return std::nullopt;
  group.insert({mean, centred});
  return terms[0];
}

/// Fuses x / f(mean(x * x)), with any gain and bias, into an RMSNorm, or into a LayerNorm if x is centred.
void fuse_norm(EditableGraph& flow, Id square) {
  if (flow.kind(square) != Square) return;
  const std::optional<Id> mean = flow.only_reader(square);
  if (!mean || !flow.is(*mean, OpKind::Reduce) || flow[*mean].size("maximum") != 0) return;
  Group group{square, *mean};
  std::optional<Id> next = flow.only_reader(*mean);
  for (; next && flow.is_step(*next) && flow.reads(*next).size() == 1; next = flow.only_reader(*next))
    group.insert(*next);
  if (!next || (flow.kind(*next) != Multiply && flow.kind(*next) != Divide)) return;
  const Read x = flow.reads(square).at(0);
  if (std::ranges::count(flow.reads(*next), x.from, &Read::from) == 0) return;
  const std::string name = flow[*next].name;
  do {
    group.insert(*next);
    next = flow.only_reader(*next);
  } while (next && is_affine(flow, *next) && flow[*next].result.elements() == flow[square].result.elements());

  const std::optional<Read> uncentred = take_centring(flow, x.from, *mean, group);
  const Operator& rows = flow[*mean];
  flow.replace(group,
               rowwise(name, uncentred ? OpKind::LayerNorm : OpKind::RmsNorm,
                       rows.size("m") * rows.size("inner", 1), rows.size("n")),
               {uncentred.value_or(x)});
}

/// Fuses matmul, any scaling and masking, softmax and matmul into one attention kernel.
void fuse_attention(EditableGraph& flow, Id scores) {
  const auto is_plain_product = [&](Id id) {
    return flow.is(id, OpKind::Matmul) && flow[id].weight.empty() && flow[id].reads.size() == 2 &&
           flow.reads(id).size() == 2 && flow[id].size("activation") + flow[id].size("with_bias") == 0;
  };
  if (!is_plain_product(scores)) return;
  Group group{scores};
  const auto past_steps = [&](Id id) {
    group.merge(steps_after(flow, id, [&](Id step, const Group&) { return flow.kind(step) != Transpose; }));
    return flow.only_reader(*group.rbegin());
  };
  const std::optional<Id> softmax = past_steps(scores);
  if (!softmax || !flow.is(*softmax, OpKind::Softmax)) return;
  group.insert(*softmax);
  const std::optional<Id> mix = past_steps(*softmax);
  if (!mix || !is_plain_product(*mix) || !group.contains(flow.reads(*mix)[0].from)) return;
  group.insert(*mix);

  const Operator& first = flow[scores];
  const Operator& second = flow[*mix];
  const std::int64_t heads = first.size("batch", 1);
  const std::int64_t keys = first.size("n");
  // If keys and values have different head dimensions, their mean gives the same FLOPs.
  const std::int64_t widths = first.size("k") + second.size("n");
  if (flow[*softmax].size("n") != keys || second.size("k") != keys || second.size("m") != first.size("m") ||
      second.size("batch", 1) != heads || widths % 2 != 0)
    return;
  std::vector<Read> inputs = flow.reads(scores);
  inputs.push_back(flow.reads(*mix)[1]);
  // In GQA, keys are read through a broadcast, so the size of that read gives the number of KV heads.
  std::int64_t kv_heads = std::llround(inputs[1].elements / keys / first.size("k"));
  if (kv_heads < 1 || heads % kv_heads != 0 || flow[inputs[1].from].name.empty()) kv_heads = heads;
  const std::optional<std::int64_t> window =
      first.size("m") <= keys ? flow[*softmax].causal_window : std::nullopt;
  Operator fused = attention(flow[*softmax].name,
                             {1, heads, kv_heads, first.size("m"), keys, widths / 2, window.has_value()});
  if (window) fused.set_size("window", *window);
  fused.derive();
  // The model's MACs are those of the products that it states, whatever the kernel skips.
  fused.macs = static_cast<double>(heads) * first.size("m") * keys * widths;
  flow.replace(group, std::move(fused), inputs);
}

/// The built-in activation whose cost is closest to that of these steps.
std::optional<Activation> activation_like(const EditableGraph& flow, const Group& group) {
  ChainWork work;
  bool has_erf = false;
  for (const Id id : group) {
    const Primitive kind = flow.kind(id).value_or(Copy);
    work.steps += work_of(kind).steps;
    work.specials += work_of(kind).specials;
    has_erf |= kind == Erf;
  }
  if (group.empty() || work.specials > 1 || work.steps > 12) return std::nullopt;
  if (work.specials == 0) return work.steps <= 5 ? std::optional(Activation::Relu) : std::nullopt;
  return has_erf || work.steps > 4 ? Activation::Gelu : Activation::Silu;
}

/// Fuses one more bias, residual or activation into a matmul or convolution. The fused operator has a later
/// id, so the pass visits it again. An activation and a residual cost the same in either order, so both
/// orders are accepted.
void fuse_epilogue(EditableGraph& flow, Id id) {
  if (!has_epilogue(flow, id)) return;
  Operator op = flow[id];
  std::vector<Read> inputs = flow.reads(id);
  const bool is_linear = op.size("activation") == 0 && op.size("with_residual") == 0;
  if (const std::optional<Id> next = flow.only_reader(id);
      next && flow[*next].result.elements() == op.result.elements()) {
    if (is_linear && is_affine(flow, *next)) {
      // A scale factor folds into the weights.
      if (flow.kind(*next) != Multiply) op.set_size("with_bias", 1);
      return flow.replace({id, *next}, std::move(op), inputs);
    }
    const std::vector<Read> terms = flow.reads(*next);
    if (flow.kind(*next) == Add && terms.size() == 2 && flow[*next].size("vectors") == 0 &&
        op.size("with_residual") == 0 && inputs.size() == op.reads.size() &&
        terms[0].elements == terms[1].elements) {
      op.set_size("with_residual", 1);
      op.reads.emplace_back("residual");
      inputs.push_back(terms[terms[0].from == id ? 1 : 0]);
      return flow.replace({id, *next}, std::move(op), inputs);
    }
  }
  if (op.size("activation") != 0) return;
  Group group = steps_after(flow, id, [&](Id step, const Group& earlier) {
    return flow.kind(step) > Copy && flow[step].size("vectors") == 0 &&
           std::ranges::all_of(flow.reads(step), [&](const Read& read) {
             return read.from == id || earlier.contains(read.from);
           });
  });
  if (const std::optional<Activation> activation = activation_like(flow, group)) {
    op.set_size("activation", static_cast<std::int64_t>(*activation));
    group.insert(id);
    flow.replace(group, std::move(op), inputs);
  }
}

/// `last`, and the steps whose results only it uses, directly or through other such steps.
Group chain_ending_in(EditableGraph& flow, Id last) {
  Group group;
  // Visiting the highest id first means that all of a step's consumers are decided before it.
  for (Group waiting{last}; !waiting.empty();) {
    const Id id = waiting.extract(std::prev(waiting.end())).value();
    const bool joins = flow.is_step(id) && flow.can_share_kernel(id, last) && flow.stays_within(id, group) &&
                       flow[id].result.elements() <= flow[last].result.elements();
    if (id != last && !joins) continue;
    group.insert(id);
    for (const Read& read : flow.reads(id)) waiting.insert(read.from);
  }
  return group;
}

/// The group's activation, if the `elementwise` kernel can run the group: at most one add, then at most one
/// built-in activation.
std::optional<Activation> as_elementwise(const EditableGraph& flow, const Group& group, std::int64_t inputs) {
  std::vector<Primitive> kinds;
  for (const Id id : group) kinds.push_back(flow.kind(id).value_or(Copy));
  if (inputs > 2 || (inputs == 2 && kinds.front() != Add)) return std::nullopt;
  if (inputs == 2) kinds.erase(kinds.begin());
  if (kinds.empty() || kinds == std::vector{Copy}) return Activation::None;
  if (kinds.size() > 1 || kinds[0] < Relu) return std::nullopt;
  return kinds[0] == Relu ? Activation::Relu : kinds[0] == Gelu ? Activation::Gelu : Activation::Silu;
}

void fuse_chain(EditableGraph& flow, Id last) {
  if (!flow.is_step(last)) return;
  const Group group = chain_ending_in(flow, last);
  const Operator& root = flow[last];
  ChainWork work;
  double steps = 0;
  double specials = 0;
  std::map<Id, double> sources;
  for (const Id id : group) {
    const double share = flow[id].result.elements() / root.result.elements();
    const ChainWork own = work_of(flow.kind(id).value_or(Copy));
    steps += share * own.steps;
    specials += share * own.specials;
    work.vectors += flow[id].size("vectors");
    for (const Read& read : flow.reads(id))
      if (!group.contains(read.from)) sources[read.from] = std::max(sources[read.from], read.elements);
  }

  // Map sources to the kernel's inputs: concatenated pieces share one input tensor, and a broadcast source
  // counts as a row vector.
  std::vector<Read> inputs;
  std::vector<std::int64_t> slots;
  double filled = 0;
  for (const auto& [from, elements] : sources) {
    const double share = std::min(1.0, elements / root.result.elements());
    const bool is_small = share < 1.0 / 16 && sources.size() > 1 && flow.kind(last) != Copy;
    inputs.push_back({from, elements});
    slots.push_back(is_small ? -1 : static_cast<std::int64_t>(filled + share / 2));
    if (is_small)
      ++work.vectors;
    else
      filled += share;
  }
  work.inputs = std::max<std::int64_t>(1, std::llround(filled));
  work.steps = std::max<std::int64_t>(0, std::llround(steps) - (work.inputs - 1) - work.vectors);
  work.specials = std::llround(specials);

  const std::int64_t rows = root.size("m", 1);
  const std::optional<Activation> activation =
      work.vectors == 0 ? as_elementwise(flow, group, work.inputs) : std::nullopt;
  Operator op = activation
                    ? elementwise(root.name, rows, root.size("n"), static_cast<int>(work.inputs), *activation)
                    : chain(root.name, rows, root.size("n"), work);
  op.batch_size = root.batch_size;
  const std::vector<std::string> tensors = std::exchange(op.reads, {});
  for (const std::int64_t slot : slots)
    op.reads.push_back(slot < 0 ? "small" : tensors[std::min(slot, work.inputs - 1)]);
  flow.replace(group, std::move(op), inputs);
}

}  // namespace

OperatorGraph fuse(const OperatorGraph& graph) {
  EditableGraph flow(graph);
  for (Id id = flow.size(); id-- > 0;) fuse_operand(flow, id);
  for (const auto pass : {fuse_norm, fuse_attention, fuse_epilogue})
    for (Id id = 0; id < flow.size(); ++id) pass(flow, id);
  for (Id id = flow.size(); id-- > 0;) fuse_chain(flow, id);
  return flow.finish();
}

}  // namespace tcosim::workload
