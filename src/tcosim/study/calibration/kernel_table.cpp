#include "tcosim/study/calibration/kernel_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/study/calibration/layer_rows.hpp"
#include "tcosim/study/calibration/serving_rows.hpp"
#include "tcosim/study/calibration/training_rows.hpp"
#include "tcosim/workload/traces/bench_result.hpp"

namespace tcosim::study {
namespace {

constexpr std::size_t table_mebibytes = 32;
constexpr std::array knob_columns{"tile_m",  "tile_n",  "tile_k", "tile_q", "tile_kv",
                                  "split_k", "group_m", "stages", "warps",  "interleave"};

void read_gemm(const Cells& cells, KernelCall& call) {
  const std::int64_t batch = cells.count_or("batch", 1);
  const std::int64_t m = cells.count("m");
  const std::int64_t n = cells.count("n");
  const std::int64_t k = cells.count("k");
  const double each = bytes_of(call.dtype) * batch;
  call.work = hardware::WorkKind::Gemm;
  call.op = {.kernel = "gemm",
             .sizes = {{"batch", batch}, {"m", m}, {"n", n}, {"k", k}},
             .macs = static_cast<double>(batch) * m * n * k};
  call.operands = {{"a", each * m * k}, {"b", each * k * n, true}, {"c", each * m * n}};
  read_gemm_weights(cells, call);
}

void read_attention(const Cells& cells, KernelCall& call) {
  const std::int64_t batch = cells.count_or("batch", 1);
  const std::int64_t heads = cells.count("heads");
  const std::int64_t kv_heads = cells.count("kv_heads");
  const std::int64_t head_dim = cells.count("head_dim");
  const std::int64_t queries = cells.count("q_len");
  const std::int64_t keys = cells.count("kv_len");
  const bool is_causal = cells.choice("causal", {"0", "1", "false", "true", "no", "yes"}) % 2 == 1;
  call.work = cells.choice("phase", {"prefill", "decode"}) == 0 ? hardware::WorkKind::Prefill
                                                                : hardware::WorkKind::Decode;
  call.op = {.kernel = queries == 1 && call.work == hardware::WorkKind::Decode ? "attention_decode"
                                                                               : "attention_prefill",
             .sizes = {{"batch", batch},
                       {"heads", heads},
                       {"kv_heads", kv_heads},
                       {"head_dim", head_dim},
                       {"kv_length", keys}}};
  if (call.op.kernel == "attention_prefill")
    call.op.sizes.insert(call.op.sizes.end(), {{"q_length", queries}, {"causal", is_causal ? 1 : 0}});
  const double mean_keys = keys - (is_causal ? (queries - 1.0) / 2 : 0);
  call.op.macs = 2 * mean_keys * queries * batch * heads * head_dim;
  const double each = bytes_of(call.dtype) * batch * head_dim;
  call.operands = {{"q", each * heads * queries},
                   {"k", each * kv_heads * keys},
                   {"v", each * kv_heads * keys},
                   {"out", each * heads * queries}};
}

void read_vector(const Cells& cells, KernelCall& call) {
  struct Recipe {
    std::string op;
    std::string kernel;
    kernel::Sizes switches;
    std::vector<std::string> tensors;
  };
  static const std::vector<Recipe> recipes{
      {"add", "elementwise", {}, {"a", "b", "y"}},
      {"relu", "elementwise", {{"inputs", 1}, {"activation", 1}}, {"a", "y"}},
      {"gelu", "elementwise", {{"inputs", 1}, {"activation", 2}}, {"a", "y"}},
      {"silu_mul", "gated_activation", {}, {"gate", "up", "y"}},
      {"softmax", "softmax", {}, {"x", "y"}},
      {"rmsnorm", "rms_norm", {}, {"x", "y"}},
      {"layernorm", "layer_norm", {}, {"x", "y"}}};
  std::vector<std::string> names(recipes.size());
  std::ranges::transform(recipes, names.begin(), &Recipe::op);
  const Recipe& recipe = recipes[cells.choice("op", names)];
  const std::int64_t rows = cells.count("rows");
  const std::int64_t cols = cells.count("cols");
  call.work = hardware::WorkKind::Vector;
  call.op = {.kernel = recipe.kernel, .sizes = recipe.switches};
  call.op.sizes.insert(call.op.sizes.end(), {{"m", rows}, {"n", cols}});
  for (const std::string& tensor : recipe.tensors)
    call.operands.push_back({tensor, bytes_of(call.dtype) * rows * cols});
}

void read_conv(const Cells& cells, KernelCall& call) {
  call.work = hardware::WorkKind::Conv;
  call.op = {.kernel = "conv"};
  const auto size = [&](const std::string& name, std::int64_t value) {
    return static_cast<double>(call.op.sizes.emplace_back(name, value).second);
  };
  const auto needed = [&](const std::string& name) { return size(name, cells.count(name)); };
  const auto optional = [&](const std::string& name, std::int64_t usual) {
    return size(name, cells.count_or(name, usual, usual));
  };
  double inputs = optional("batch", 1);
  double outputs = inputs;
  double taps = 1;
  for (const std::string side : {"height", "width"}) {
    const std::string suffix = "_" + side.substr(0, 1);
    const double length = needed(side);
    const double filter = needed("filter" + suffix);
    const double pad = optional("pad" + suffix, 0);
    const double stride = optional("stride" + suffix, 1);
    inputs *= length;
    outputs *=
        std::floor((length + 2 * pad - optional("dilation" + suffix, 1) * (filter - 1) - 1) / stride) + 1;
    taps *= filter;
  }
  const double from = needed("in_channels");
  const double to = needed("out_channels");
  const double weights = taps * from * to / optional("groups", 1);
  const double each = bytes_of(call.dtype);
  call.op.macs = outputs * weights;
  call.operands = {
      {"x", each * inputs * from}, {"filters", each * weights, true}, {"y", each * outputs * to}};
}

void read_collective(const Cells& cells, KernelCall& call) {
  call.work = hardware::WorkKind::Collective;
  // Dispatch and combine have a table of their own.
  std::vector<std::string> names = all_names<engine::CollectiveOp>();
  names.resize(static_cast<std::size_t>(engine::CollectiveOp::Dispatch));
  call.collective = {static_cast<engine::CollectiveOp>(cells.choice("op", names)), cells.count("ranks", 2),
                     Bytes{static_cast<double>(cells.count("bytes"))}};
}

/// A block-quantised format runs in the type of its elements.
ElementType read_dtype(const Cells& cells) {
  const workload::WeightFormat& format = workload::find_weight_format(cells.setting("dtype"));
  return format.element ? *format.element
                        : static_cast<ElementType>(cells.choice("dtype", all_names<ElementType>()));
}

struct Kind {
  std::string_view name;
  std::string_view columns;
  void (*read)(const Cells&, KernelCall&);
};

constexpr auto kinds = std::to_array<Kind>(
    {{"GEMMs", "chip,dtype,m,n,k", read_gemm},
     {"MoE layers", "chip,dtype,tokens,hidden,inter,experts,top_k", read_moe},
     {"MLA", "chip,dtype,phase,heads,q_len,kv_len,kv_rank,rope_dim,qk_dim,v_dim", read_mla},
     {"expert exchange", "chip,dtype,op,ranks,tokens,hidden,top_k,experts", read_exchange},
     {"attention", "chip,dtype,phase,heads,kv_heads,head_dim,q_len,kv_len,causal", read_attention},
     {"vector operators", "chip,dtype,op,rows,cols", read_vector},
     {"convolutions", "chip,dtype,in_channels,height,width,out_channels,filter_h,filter_w", read_conv},
     {"collectives", "chip,op,ranks,bytes", read_collective},
     {"serving", "chip,model,concurrency,prompt_tokens,output_tokens", read_serving},
     {"training", "chip,model,chips,batch,sequence", read_training}});

const Kind& find_kind(const Csv& table) {
  std::vector<std::string> expected;
  for (const Kind& kind : kinds) {
    if (std::ranges::all_of(split(kind.columns, ','),
                            [&](const std::string& column) { return table.find(column) >= 0; }))
      return kind;
    expected.push_back(fmt::format("{} for {}", kind.columns, kind.name));
  }
  throw InputError(table.where(table.header, 0), "no known kind of table has this header",
                   fmt::format("it needs the columns {}", fmt::join(expected, "; or ")));
}

/// The header is the row that has `chip`, or if the chip is given for all rows, any other known column.
Csv parse_rows(const SourceFile& file, const Settings& given) {
  Csv table = parse_csv(file, "chip");
  if (find_setting(given, "chip") == nullptr) return table;
  std::vector<std::string> landmarks;
  for (const Kind& kind : kinds) std::ranges::move(split(kind.columns, ','), std::back_inserter(landmarks));
  landmarks.insert(landmarks.end(), knob_columns.begin(), knob_columns.end());
  for (const std::string& landmark : landmarks)
    if (table.header.cells.empty()) table = parse_csv(file, landmark);
  return table;
}

}  // namespace

KernelTable parse_kernel_table(const SourceFile& file, const Settings& given) {
  const bool is_bench = workload::is_bench_result(file.text);
  KernelTable table{is_bench ? bench_table(file, given) : parse_rows(file, given)};
  if (!is_bench) add_columns(table.csv, given);
  const Kind& kind = find_kind(table.csv);
  if (table.csv.rows.empty()) throw InputError(table.csv.where(table.csv.header, 0), "the table has no rows");
  Columns columns(table.csv);
  table.calls.reserve(table.csv.rows.size());
  std::map<std::string, ElementType, std::less<>> dtypes;
  std::vector<const char*> knobs;
  std::ranges::copy_if(knob_columns, std::back_inserter(knobs),
                       [&](const char* knob) { return columns.find(knob) >= 0; });
  for (const CsvRow& row : table.csv.rows) {
    const Cells cells(table.csv, row, columns);
    KernelCall call{.chip = std::string(cells.text("chip")),
                    .source = std::string(cells.text("source")),
                    .dtype = ElementType::Bf16};
    const bool has_type =
        !cells.text("dtype").empty() || kind.columns.find("dtype") != std::string_view::npos;
    if (kind.read != read_collective && has_type) {
      auto known = dtypes.find(cells.text("dtype"));
      if (known == dtypes.end()) known = dtypes.emplace(cells.text("dtype"), read_dtype(cells)).first;
      call.dtype = known->second;
    }
    kind.read(cells, call);
    call.pins.reserve(knobs.size());
    for (const char* knob : knobs)
      if (const std::int64_t value = cells.count_or(knob, 0); value > 0) call.pins.emplace_back(knob, value);
    table.calls.push_back(std::move(call));
  }
  for (std::size_t column = 0; column < table.csv.header.cells.size(); ++column) {
    const std::string heading = column_name(table.csv.header.cells[column]);
    const auto starts = [&](const char* start) { return heading.starts_with(start); };
    if (!columns.is_read(column) && !heading.empty() &&
        std::ranges::none_of(std::array{"measured_", "predicted_", "trust", "note"}, starts))
      table.unread.push_back(table.csv.header.cells[column]);
  }
  return table;
}

std::pair<std::string, double> column_of(hardware::WorkKind work) {
  if (work == hardware::WorkKind::Power) return {"power_w", 1};
  if (work == hardware::WorkKind::Training) return {"step_s", 1};
  return work == hardware::WorkKind::Serving ? std::pair{"tpot_ms", 1e-3} : std::pair{"us", 1e-6};
}

std::string describe(const KernelCall& call) {
  if (!call.keys.empty()) {
    std::string text = call.work == hardware::WorkKind::Training ? "training" : "serving";
    for (const Setting& key : call.keys)
      if (key.path != "task") text += fmt::format(" {}={}", key.path, key.text);
    return text;
  }
  if (const auto& collective = call.collective; collective && !collective->routes_tokens())
    return fmt::format("{} ranks={} bytes={}", name_of(collective->op), collective->ranks,
                       collective->bytes.value);
  std::string text = fmt::format("{} {}", name_of(call.dtype), call.op.kernel);
  if (!call.variant.empty()) text += fmt::format(" ({})", call.variant);
  for (const kernel::Sizes& numbers : {call.op.sizes, call.pins})
    for (const auto& [name, value] : numbers) text += fmt::format(" {}={}", name, value);
  return text;
}

void read_measured(KernelTable& table) {
  const Csv& csv = table.csv;
  const auto [ending, unit] = column_of(table.calls.front().work);
  const std::string heading = "measured_" + ending;
  const int column = csv.find(heading);
  if (column < 0)
    throw InputError(csv.where(csv.header, 0), fmt::format("the table has no column '{}'", heading),
                     "`tcosim predict` needs none");
  for (const CsvRow& row : csv.rows)
    if (table.measured.emplace_back(csv.number(row, column, false) * unit) <= 0)
      throw InputError(csv.where(row, column),
                       fmt::format("in the column '{}', a measurement must be positive", heading));

  table.measured_ttft.resize(csv.rows.size());
  const int first_token = table.calls.front().keys.empty() ? -1 : csv.find("measured_ttft_ms");
  for (std::size_t row = 0; first_token >= 0 && row < csv.rows.size(); ++row)
    if (!csv.rows[row].cells[first_token].empty() &&
        table.measured_ttft[row].emplace(csv.number(csv.rows[row], first_token, false) * 1e-3) <= 0)
      throw InputError(csv.where(csv.rows[row], first_token),
                       "in the column 'measured_ttft_ms', a measurement must be positive");
}

KernelTable read_kernel_table(const InputPath& path, const Settings& given) {
  return parse_kernel_table(read_file(path, table_mebibytes), given);
}

}  // namespace tcosim::study
