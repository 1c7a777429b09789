#include "tcosim/study/calibration/serving_rows.hpp"

#include <filesystem>

#include "tcosim/support/config/catalogue.hpp"
#include "tcosim/workload/job/workload.hpp"
#include "tcosim/workload/traces/bench_result.hpp"

namespace tcosim::study {
namespace {

/// Workload keys that a table may have as columns, beside the plan and the lengths.
constexpr auto optional_keys = std::to_array<std::string_view>({"dtype",
                                                                "kv_dtype",
                                                                "weights",
                                                                "rate",
                                                                "requests",
                                                                "waves",
                                                                "length_spread",
                                                                "chunk_tokens",
                                                                "usable_memory",
                                                                "prefix_hit_rate",
                                                                "shared_prefix_tokens",
                                                                "hold_prompts",
                                                                "two_batch_overlap",
                                                                "expert_skew",
                                                                "redundant_experts",
                                                                "draft.model",
                                                                "draft.tokens",
                                                                "draft.acceptance",
                                                                "pools.prefill",
                                                                "pools.decode"});
constexpr auto plan_keys =
    std::to_array<std::string_view>({"chips", "pipeline_parallel", "tensor_parallel", "expert_parallel"});

/// The catalogue's name for a model of the Hugging Face hub, such as meta-llama/Llama-3.1-8B-Instruct; else
/// the id.
std::string model_named(const std::string& id) {
  std::string name = lower_case(id.substr(id.rfind('/') + 1));
  for (const char* extra : {"meta-", "-instruct"}) name = replace_all(name, extra, "");
  return in_catalogue(CatalogueKind::Model, name) ? name : id;
}

std::map<std::string, std::string> bench_cells(const workload::BenchResult& run) {
  const auto field = [&](const std::string& key) {
    return run.fields.contains(key) ? run.fields.at(key) : "";
  };
  const auto mean = [&](std::int64_t total) {
    return std::to_string((total + run.completed / 2) / run.completed);
  };
  std::map<std::string, std::string> cells{{"model", model_named(field("model_id"))},
                                           {"concurrency", ""},
                                           {"prompt_tokens", mean(run.prompt_tokens)},
                                           {"output_tokens", mean(run.output_tokens)},
                                           {"measured_tpot_ms", field("mean_tpot_ms")},
                                           {"measured_ttft_ms", field("median_ttft_ms")},
                                           {"measured_tokens_per_s", field("output_throughput")}};
  if (run.output_tokens == run.completed)
    throw InputError(run.where, "this run's answers have one token each, so it has no TPOT to compare",
                     "leave it out");
  if (run.rate) {
    cells["rate"] = fmt::format("{}", *run.rate);
  } else {
    const std::int64_t clients = std::min(run.concurrency.value_or(run.completed), run.completed);
    cells["concurrency"] = std::to_string(clients);
    cells["waves"] = fmt::format("{}", static_cast<double>(run.completed) / clients);
  }
  for (const auto& [key, value] : run.fields) {
    const std::string_view plain =
        key.starts_with("prefill.") ? std::string_view(key).substr(key.find('.') + 1) : key;
    const bool is_synonym = std::ranges::any_of(column_synonyms, [&](const auto& names) {
      return std::ranges::count(plan_keys, names.first) > 0 &&
             std::ranges::count(split(names.second, ','), key) > 0;
    });
    if (is_synonym || std::ranges::count(plan_keys, plain) + std::ranges::count(optional_keys, key) > 0 ||
        key == "chip" || key == "model" || key == "source" || key == "software")
      cells[key] = value;
  }
  return cells;
}

}  // namespace

void read_serving(const Cells& cells, KernelCall& call) {
  call.work = cells.has("measured_power_w") && !cells.has("measured_tpot_ms") ? hardware::WorkKind::Power
                                                                              : hardware::WorkKind::Serving;
  call.software = cells.text("software");
  Settings& keys = call.keys = {cells.reference("model")};
  const auto add = [&](const std::string& key, std::int64_t value) {
    keys.push_back({key, std::to_string(value), keys[0].where, keys[0].where});
  };
  if (cells.text("rate").empty() || !cells.text("concurrency").empty())
    add("concurrency", cells.count("concurrency"));
  for (const std::string key : {"prompt_tokens", "output_tokens"}) add(key, cells.count(key));

  const bool has_prefill_pool = std::ranges::any_of(
      plan_keys, [&](std::string_view key) { return !cells.text(fmt::format("prefill.{}", key)).empty(); });
  if (has_prefill_pool || !cells.text("pools.prefill").empty() || !cells.text("pools.decode").empty())
    call.variant = "two pools";
  if (lower_case(cells.text("pools.prefill")) == workload::no_pool) call.variant.clear();
  for (const std::string prefix : {"", "prefill."}) {
    if (!prefix.empty() && !has_prefill_pool) break;
    const std::int64_t stage =
        cells.count_or(prefix + "chips", 1) / cells.count_or(prefix + "pipeline_parallel", 1);
    const bool searches_chips = cells.has(prefix + "chips") && cells.text(prefix + "chips").empty();
    for (const std::string_view name : plan_keys) {
      const std::string key = prefix + std::string(name);
      const bool is_tensor = name == "tensor_parallel";
      if (!cells.text(key).empty()) {
        add(key, cells.count(key));
      } else if (!cells.has(key) && !(is_tensor && searches_chips)) {
        add(key, is_tensor ? std::max<std::int64_t>(1, stage) : 1);
      }
    }
  }
  for (const std::string_view key : optional_keys)
    if (!cells.text(key).empty()) keys.push_back(cells.reference(key));
}

Csv bench_table(const SourceFile& file, const Settings& given) {
  Csv table{file.name, {1}};
  std::vector<std::string>& headings = table.header.cells;
  for (const workload::BenchResult& run : workload::parse_bench_results(file)) {
    std::map<std::string, std::string> cells = bench_cells(run);
    for (const Setting& setting : given) cells[column_name(setting.path)] = setting.text;
    const auto has_plan = [&](const auto& cell) {
      return cell.first == "chips" || std::ranges::any_of(column_synonyms, [&](const auto& names) {
               return names.first == "chips" && std::ranges::count(split(names.second, ','), cell.first) > 0;
             });
    };
    if (!cells.contains("source")) cells.try_emplace("software", "vllm");
    if (!cells.contains("chip") || std::ranges::none_of(cells, has_plan))
      throw InputError(
          run.where, "a result of `vllm bench serve` does not record its 'chip' and how many 'chips' ran it",
          "add them, with any other keys of the plan, as in --arg chip=h100-sxm5,chips=2; or give them to "
          "the benchmark as --metadata");
    CsvRow& row = table.rows.emplace_back(CsvRow{run.where.line});
    for (const auto& [heading, text] : cells) {
      const std::size_t column = std::ranges::find(headings, heading) - headings.begin();
      if (column == headings.size()) headings.push_back(heading);
      row.cells.resize(headings.size());
      row.cells[column] = text;
    }
  }
  for (CsvRow& row : table.rows) row.cells.resize(headings.size());
  return table;
}

void add_columns(Csv& table, const Settings& given) {
  for (const Setting& setting : given) {
    if (table.find(column_name(setting.path)) >= 0)
      throw InputError(setting.where, fmt::format("{} has a column '{}' already", table.file, setting.path));
    table.header.cells.push_back(setting.path);
    for (CsvRow& row : table.rows) row.cells.push_back(setting.text);
  }
}

}  // namespace tcosim::study
