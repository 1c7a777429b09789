#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/system/inference/inference.hpp"
#include "tcosim/workload/huggingface/quantisation.hpp"

namespace tcosim::app {
namespace {

/// How the matrices of a block are quantised.
std::string summary_of(const workload::QuantSchemes& schemes) {
  std::map<std::string, std::vector<std::string_view>> matrices;
  for (const auto& [matrix, scheme] : schemes) matrices[to_string(scheme)].push_back(name_of(matrix));
  std::string text;
  for (const auto& [scheme, names] : matrices)
    text += fmt::format("; {} in {}", scheme, fmt::join(names, ", "));
  return text;
}

void add_blocks(TextTable& summary, const std::string& name, const workload::LayerStack& stack) {
  for (const workload::LayerStack::Slot& slot : stack.slots) {
    for (const auto& [block, count] : slot) {
      const workload::QuantSchemes& schemes = workload::schemes_of(block);
      // Every encoder-decoder model has cross-attention, so it is listed only if it is quantised.
      if (std::holds_alternative<workload::CrossAttention>(block) && schemes.empty()) continue;
      summary.add({fmt::format("{}{} layers", name, count),
                   std::visit([](const auto& each) { return each.summary(); }, block) + summary_of(schemes)});
    }
  }
}

void add_ends(const workload::Transformer& shape, TextTable& summary) {
  if (shape.embedding_scheme.format.has_value())
    summary.add({"embeddings", to_string(shape.embedding_scheme)});
  if (shape.lm_head.scheme.format.has_value()) summary.add({"output head", to_string(shape.lm_head.scheme)});
  if (shape.classifier.labels > 0)
    summary.add({"classifier", with_commas(shape.classifier.labels) + " labels"});
}

void add_cache(const workload::Transformer& shape, ElementType type, std::int64_t context, TextTable& summary,
               Row& fields) {
  // A request with no tokens has only its recurrent state.
  const Bytes state = shape.request_state({}, {}, type);
  const auto cache_in = [&](ElementType each) {
    return shape.request_state({std::max<std::int64_t>(context, 1)}, {}, each) - state;
  };
  if (shape.decoder.layers > 0)
    summary.add(
        {"KV cache", fmt::format("{} for {} {}{}", to_string(cache_in(type)),
                                 context > 1 ? with_commas(context) + " tokens" : "a token",
                                 bits_of(type) == 16 ? "at 16 bits" : fmt::format("in {}", name_of(type)),
                                 state.value > 0 ? ", and a state of " + to_string(state) : "")});
  if (context > 0)
    fields.insert(fields.end(), {count_field("kv_cache_bytes", cache_in(ElementType::Bf16).value),
                                 count_field("state_bytes", state.value)});
}

TextTable list_operators(const workload::OperatorGraph& graph, std::vector<Row>& rows) {
  TextTable table({"operator", ">times", "kernel", "sizes"});
  for (const workload::Operator& op : graph.operators()) {
    Row sizes;
    std::vector<std::string> shown;
    for (const auto& [name, value] : op.sizes) {
      sizes.push_back({name, value});
      if (value != 0) shown.push_back(fmt::format("{}={}", name, value));
    }
    rows.push_back({{"name", op.name},
                    count_field("calls", op.calls()),
                    {"kernel", std::string(op.kernel_name())},
                    {"sizes", sizes}});
    table.add({op.name, with_commas(op.calls()), std::string(op.kernel_name()),
               fmt::format("{}", fmt::join(shown, ","))});
  }
  return table;
}

}  // namespace

Report inspect_report(const workload::Job& job, std::int64_t context) {
  const workload::Model& model = job.model;
  const workload::Transformer* shape = model.transformer.get();
  if (context > 0 && shape == nullptr)
    throw InputError({"--arg"}, fmt::format("{} has no KV cache, so it takes no 'context'", model.name));
  const bool decodes = job.workload.kind() == workload::TaskKind::Serve;
  const std::int64_t batch = job.workload.batch.value_or(1);
  const workload::OperatorGraph graph =
      decodes ? workload::build_graph(
                    *shape, {.decodes = {batch, 1, std::max<std::int64_t>(context, 1)}, .predictions = batch})
              : system::sample_graph(job, {}, batch).or_throw();
  const workload::OperatorGraph counted =
      shape == nullptr ? graph : workload::build_graph(*shape, workload::counting_pass(*shape));
  const std::int64_t parameters = counted.parameters();
  const std::int64_t active = parameters - (shape == nullptr ? 0 : shape->idle_parameters());
  hardware::Chip any;
  any.compute.core.matrix = {.count = 1};
  any.compute.core.matrix.rate[ElementType::Bf16] = 1;
  const workload::Numerics numerics = job.numerics(model, any);
  const Bytes stored = numerics.weight_bytes(counted);

  Report report{
      .kind = "inspect", .lists = {{"operators"}}, .notes = decodes ? model.assumptions : job.assumptions};
  report.fields = {{"kind", "model"},
                   {"name", model.name},
                   {"family", model.family},
                   {"dtype", std::string(name_of(job.matmul_type()))},
                   shape == nullptr ? Field{"layers"} : Field{"layers", shape->layers()},
                   {"parameters", parameters},
                   {"active_parameters", active},
                   count_field("weight_bytes", stored.value),
                   count_field("macs", graph.macs())};
  TextTable summary({"", ""});
  summary.add(
      {"parameters",
       fmt::format("{}{}, in {}", with_commas(parameters),
                   active < parameters ? fmt::format(" ({} for each token)", with_commas(active)) : "",
                   to_string(stored))});
  summary.add({"MACs", fmt::format("{} in {} for {}{}", with_commas(graph.macs()), name_of(job.matmul_type()),
                                   decodes ? "a token of " : "",
                                   batch == 1 ? decodes ? "one sequence" : "one sample"
                                              : "a batch of " + with_commas(batch))});
  if (shape != nullptr) {
    summary.add(
        {"width", with_commas(shape->width) + (shape->tied_embeddings ? ", with tied embeddings" : "")});
    for (const workload::LayerStack* stack : {&shape->encoder, &shape->decoder}) {
      const std::string name = shape->is_decoder() || shape->denoiser ? ""
                               : stack == &shape->encoder             ? "encoder: "
                                                                      : "decoder: ";
      add_blocks(summary, name, *stack);
    }
    add_ends(*shape, summary);
    if (shape->tower) add_blocks(summary, "vision: ", shape->tower->encoder);
    add_cache(*shape, numerics.cache, context, summary, report.fields);
  }
  report.text = paragraph(fmt::format("model {} ({})", model.name, model.family)) + "\n" + summary.fitted() +
                "\n" + list_operators(graph, report.lists[0].rows).fitted();
  return report;
}

}  // namespace tcosim::app
