#include "tcosim/workload/import/scalesim.hpp"

#include <algorithm>
#include <cctype>
#include <exception>
#include <map>
#include <numeric>
#include <ranges>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/support/csv/csv.hpp"
#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {
namespace {

using Columns = std::span<const char* const>;
constexpr std::array gemm_columns{"M", "N", "K"};
constexpr std::array conv_columns{"IFMAP Height", "IFMAP Width", "Filter Height", "Filter Width",
                                  "Channels",     "Num Filter",  "Strides"};
/// The usual letters for the sizes of a convolution, as `column_name` spells them.
constexpr std::array conv_letters{"h", "w", "r", "s", "c", "k", "stride"};
constexpr std::string_view layouts =
    "a SCALE-Sim layer is 'name, M, N, K' or 'name, height, width, filter height, filter width, channels, "
    "filters, stride'";
/// The limit on a layer's MACs and on a file's weights, so that counts fit in 64 bits.
constexpr double count_limit = 1e18;

bool is_numeric(const std::string& cell) {
  const std::size_t first = cell.find_first_not_of("+-.");
  return first != std::string::npos && std::isdigit(static_cast<unsigned char>(cell[first])) != 0;
}

/// Whether a cell is meant as a number, even if it holds a spreadsheet error such as #REF!.
bool is_size(const std::string& cell) { return is_numeric(cell) || is_spreadsheet_error(cell); }

/// Counts the numbers in the columns that could hold sizes.
std::size_t numbers_in(const CsvRow& row) {
  const auto sizes = std::span(row.cells).subspan(1);
  return std::ranges::count_if(sizes.first(std::min(sizes.size(), conv_columns.size())), is_size);
}

bool is_layer(const CsvRow& row) { return numbers_in(row) >= gemm_columns.size(); }

/// The line numbers of skipped rows, grouped by the reason for skipping them.
using LeftOut = std::map<std::string_view, std::vector<int>>;
constexpr std::string_view totals = "of totals or other statistics";

struct Rows {
  std::vector<CsvRow> kept;
  LeftOut left_out;
  /// For each column in SCALE-Sim's order, its index in the file. Empty unless the header has another order.
  std::vector<std::size_t> order;
  /// Why the splitting stopped before the end of the file.
  std::exception_ptr failure;
};

void cut_remark(std::vector<std::string>& cells) {
  const auto remark = std::find_if(cells.begin() + 1, cells.end(), [](const std::string& cell) {
    return cell.find('#') != std::string::npos && !is_spreadsheet_error(cell);
  });
  if (remark == cells.end()) return;
  *remark = std::string(trim(remark->substr(0, remark->find('#'))));
  cells.erase(remark->empty() ? remark : remark + 1, cells.end());
}

/// The column indices of the name, the sizes and then the rest, if this row is a header that names every size
/// of a layout once but in an unusual order. Empty for any other row.
std::vector<std::size_t> order_named_by(const std::vector<std::string>& header) {
  for (const Columns layout : {Columns(conv_columns), Columns(conv_letters), Columns(gemm_columns)}) {
    std::vector<std::size_t> sizes;
    std::vector<std::size_t> others(header.size());
    std::iota(others.begin(), others.end(), 0);
    for (const std::string& size : layout | std::views::transform(column_name)) {
      const auto names_it = [&](std::size_t at) {
        const std::string name = column_name(header[at]);
        return !name.empty() && (name == size || name == size + "s" || name + "s" == size);
      };
      if (std::ranges::count_if(others, names_it) != 1) break;
      sizes.push_back(*std::ranges::find_if(others, names_it));
      std::erase(others, sizes.back());
    }
    std::erase_if(others, [&](std::size_t at) { return header[at].empty(); });
    if (sizes.size() < layout.size() || others.empty()) continue;
    if (sizes.front() == 1 && sizes.back() == sizes.size() && std::ranges::is_sorted(sizes)) break;
    others.insert(others.begin() + 1, sizes.begin(), sizes.end());
    return others;
  }
  return {};
}

void reorder(std::vector<std::string>& cells, const std::vector<std::size_t>& order) {
  std::vector<std::string> ordered;
  ordered.reserve(order.size());
  for (const std::size_t column : order) ordered.push_back(column < cells.size() ? cells[column] : "");
  while (ordered.size() > 1 && ordered.back().empty()) ordered.pop_back();
  cells = std::move(ordered);
}

Rows split_rows(const SourceFile& file, char separator) {
  Rows rows;
  bool has_layers = false;
  const auto add = [&](CsvRow row) {
    if (separator == ' ') std::erase(row.cells, "");
    if (rows.order.empty() && !has_layers) rows.order = order_named_by(row.cells);
    if (!rows.order.empty() && row.cells.size() > 1) {
      const bool is_hidden = row.cells[0].starts_with('#') && !is_spreadsheet_error(row.cells[0]);
      if (is_hidden) row.cells[0].erase(0, 1);
      reorder(row.cells, rows.order);
      if (is_hidden) row.cells[0].insert(0, "#");
    }
    cut_remark(row.cells);
    const std::string& name = row.cells.front();
    const bool is_comment = name.starts_with('#') && !is_spreadsheet_error(name);
    if (is_comment && is_layer(row)) {
      rows.left_out["with sizes after a '#', taken for comments"].push_back(row.line);
    } else if (labels_a_total(name) && has_layers) {
      rows.left_out[totals].push_back(row.line);
    } else if (!is_comment || rows.kept.empty()) {
      has_layers |= is_layer(row);
      // A header may start with '#'.
      rows.kept.push_back(std::move(row));
    }
  };
  try {
    for_each_row(file, separator, add);
  } catch (const InputError&) {
    rows.failure = std::current_exception();
  }
  return rows;
}

/// The rows without trailing comments, split by whichever separator yields the most layers.
Rows read_rows(const SourceFile& file) {
  Rows best;
  std::ptrdiff_t most = -1;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    // Try spaces only if no other separator found a layer: otherwise space-separated text is prose.
    if (separator == ' ' && most > 0) break;
    Rows rows = split_rows(file, separator);
    if (const auto layers = std::ranges::count_if(rows.kept, is_layer); layers > most) {
      most = layers;
      best = std::move(rows);
    }
  }
  if (best.failure) std::rethrow_exception(best.failure);
  // Drop trailing rows named like 'sum' or 'mean'. A real layer with such a name is unlikely to be last.
  for (; most > 2 && names_a_statistic(best.kept.back().cells.front()); best.kept.pop_back()) {
    best.left_out[totals].push_back(best.kept.back().line);
    if (is_layer(best.kept.back())) --most;
  }
  return best;
}

class TopologyReader {
 public:
  TopologyReader(const SourceFile& file, Rows rows)
      : file_(file),
        rows_(std::move(rows.kept)),
        left_out_(std::move(rows.left_out)),
        table_{file.name},
        is_reordered_(!rows.order.empty()) {}

  Model run() {
    const auto first = std::ranges::find_if(rows_, is_layer);
    if (first == rows_.end())
      throw InputError(
          {file_.name, 1, 1}, "this file has no layers",
          fmt::format("{}. Requests go in a workload's 'trace', and timings to `tcosim predict`", layouts));
    // Titles may stand above the header.
    auto body = rows_.begin();
    for (auto row = body; row != first; ++row) {
      if (numbers_in(*row) > 0 || row->cells.size() <= gemm_columns.size()) continue;
      header_ = row->cells;
      body = row + 1;
    }
    choose_layout();
    for (const CsvRow& row : std::span(body, rows_.end())) {
      // A last row with no sizes is more likely truncated than a title.
      const bool is_title =
          numbers_in(row) == 0 && row.cells.size() <= columns_.size() && &row != &rows_.back();
      if (row.cells == header_) continue;
      if (is_title) {
        left_out_["with no sizes, taken for titles"].push_back(row.line);
      } else if (holds_sums(row)) {
        left_out_[totals].push_back(row.line);
      } else {
        add_layer(row);
      }
    }
    return {.name = std::filesystem::path(file_.name).stem().string(),
            .family = "SCALE-Sim topology",
            .dtype = ElementType::Int8,
            .assumptions = assumptions(),
            .network = [graph = std::move(graph_)](std::int64_t batch) { return graph.batched(batch); },
            .times_layers_in_isolation = true};
  }

 private:
  std::string heading(std::size_t column) const {
    return column < header_.size() ? lower_case(header_[column]) : "";
  }

  /// Chooses the GEMM or convolution layout from the rows, as headers are often copied from the other layout.
  void choose_layout() {
    std::size_t widest = 0;
    for (const CsvRow& row : rows_) widest = std::max(widest, numbers_in(row));
    const std::string sides = heading(1) + heading(2) + heading(3);
    const bool names_sides = std::ranges::is_permutation(sides, std::string_view("mnk"));
    const bool has_spare_columns = names_sides && header_.size() > widest;
    const bool is_cut_short =
        !names_sides && header_.size() > conv_columns.size() && std::ranges::count_if(rows_, is_layer) == 1;
    is_gemm_ = has_spare_columns || (widest <= gemm_columns.size() + 1 && !is_cut_short);
    columns_ = is_gemm_ ? Columns(gemm_columns) : Columns(conv_columns);
    is_misnamed_ = is_gemm_ ? !header_.empty() && sides != "mnk" : has_heading_out_of_place();
    table_.header.cells = {"name"};
    table_.header.cells.insert(table_.header.cells.end(), columns_.begin(), columns_.end());
    table_.header.cells.emplace_back(has_batch() ? "Batch" : "Second Stride");
  }

  bool has_heading_out_of_place() const {
    for (std::size_t column = 0; column <= columns_.size(); ++column)
      for (std::size_t size = 0; size < columns_.size(); ++size)
        if (column != size + 1 && heading(column).starts_with(lower_case(columns_[size]))) return true;
    return false;
  }

  std::string reading_order() const {
    return fmt::format("Sizes are read as {} by position, whatever the header says.",
                       fmt::join(columns_, ", "));
  }

  std::size_t extra_column() const { return columns_.size() + 1; }
  bool has_batch() const { return heading(extra_column()).find("batch") != std::string::npos; }

  std::int64_t size(const CsvRow& row, std::size_t column) const {
    const auto at = static_cast<int>(column);
    const std::string& name = table_.header.cells[column];
    if (column >= row.cells.size())
      throw InputError(table_.where(row, at),
                       fmt::format("the layer '{}' ends before its '{}'", row.cells[0], name), layouts);
    const double number = table_.number(row, at, true);
    return parse_count({.path = name, .text = fmt::format("{}", number), .where = table_.where(row, at)}, 1,
                       kernel::size_limit);
  }

  /// Whether each size in a row is the sum of those above it, which marks a totals row whatever its name.
  /// GEMM sizes may match by chance, so there the row must be the last, and be unnamed or follow at least
  /// three layers.
  bool holds_sums(const CsvRow& row) const {
    const std::size_t layers = graph_.operators().size();
    if (layers < 2 || numbers_in(row) < columns_.size()) return false;
    if (is_gemm_ && (&row != &rows_.back() || (layers < 3 && !row.cells[0].empty()))) return false;
    for (std::size_t i = 0; i < columns_.size(); ++i)
      if (size(row, i + 1) != sums_[i]) return false;
    return true;
  }

  void note(std::string_view remark) { ++layers_with_[remark]; }

  struct Extra {
    std::int64_t batch = 1;
    std::int64_t second_stride = 0;
  };

  Extra read_extra(const CsvRow& row) {
    const std::size_t column = extra_column();
    if (column >= row.cells.size() || row.cells[column].empty()) return {};
    if (has_batch()) {
      note("The batch column multiplies the batch");
      return {.batch = size(row, column)};
    }
    if (!is_size(row.cells[column])) return {};
    if (const std::vector<std::string> ratio = split(row.cells[column], ':'); ratio.size() == 2) {
      if (ratio[0] != ratio[1]) note("N:M sparsity is not followed, and the work is dense");
      return {};
    }
    if (is_gemm_ || (!heading(column).empty() && heading(column).find("stride") == std::string::npos)) {
      note("A number after the last size is left out");
      return {};
    }
    note("The ninth column is read as the stride along the width");
    return {.second_stride = size(row, column)};
  }

  void check_count(const CsvRow& row, std::string_view what, double count, double limit) const {
    if (count > limit)
      throw InputError(table_.where(row, 1),
                       fmt::format("the layer '{}' is too large: {} come to {:.3g}, over the limit of {:.3g}",
                                   row.cells[0], what, count, limit),
                       "look for a mistyped size");
  }

  void check_product(const CsvRow& row, double m, double n, double k) {
    check_count(row, "the rows or columns of its product", std::max({m, n, k}), kernel::size_limit);
    check_count(row, "its multiply-adds", m * n * k, count_limit);
    check_count(row, "the weights so far", weights_ += n * k, count_limit);
  }

  Operator gemm(const CsvRow& row, std::string name) {
    const std::int64_t m = size(row, 1);
    const std::int64_t n = size(row, 2);
    const std::int64_t k = size(row, 3);
    const std::int64_t batch = read_extra(row).batch;
    check_product(row, static_cast<double>(m) * batch, n, k);
    return linear(std::move(name), m * batch, k, n);
  }

  struct Axis {
    std::int64_t input;
    std::int64_t filter;
    std::int64_t stride;

    std::int64_t outputs() const { return ceil_div(input - filter, stride) + 1; }
    std::int64_t covered() const { return (outputs() - 1) * stride + filter; }
  };

  Operator conv(const CsvRow& row, std::string name) {
    std::array<std::int64_t, conv_columns.size()> given{};
    for (std::size_t i = 0; i < given.size(); ++i) given[i] = size(row, i + 1);
    const auto [height, width, filter_h, filter_w, channels, filters, stride] = given;
    if (filter_h > height || filter_w > width)
      throw InputError(
          table_.where(row, filter_h > height ? 3 : 4),
          fmt::format("the {} x {} filter of '{}' is larger than its {} x {} input", filter_h, filter_w, name,
                      height, width),
          is_misnamed_ ? reading_order() : "there is no column for padding, so add it to the input");
    const Extra extra = read_extra(row);
    const Axis down{height, filter_h, stride};
    const Axis across{width, filter_w, extra.second_stride > 0 ? extra.second_stride : stride};
    if (down.covered() > height || across.covered() > width)
      note("Output sizes round up as in SCALE-Sim, where frameworks round down");
    const std::int64_t groups = name.find("DP") == std::string::npos ? 1 : channels;
    if (groups > 1) note("'DP' in a name means depthwise, with all the filters for each channel");
    check_count(row, "its inputs",
                static_cast<double>(extra.batch) * down.covered() * across.covered() * channels, count_limit);
    check_count(row, "the sides of its input", std::max(down.covered(), across.covered()),
                kernel::size_limit);
    const std::int64_t depth = channels / groups;
    check_product(row, static_cast<double>(extra.batch) * down.outputs() * across.outputs(),
                  static_cast<double>(filters) * groups, static_cast<double>(filter_h) * filter_w * depth);
    return convolution(std::move(name), {{"batch", extra.batch},
                                         {"height", down.covered()},
                                         {"width", across.covered()},
                                         {"in_channels", channels},
                                         {"out_channels", filters * groups},
                                         {"filter_h", filter_h},
                                         {"filter_w", filter_w},
                                         {"stride_h", down.stride},
                                         {"stride_w", across.stride},
                                         {"groups", groups}});
  }

  void add_layer(const CsvRow& row) {
    std::string name = row.cells[0].empty() ? fmt::format("line {}", row.line) : printable(row.cells[0]);
    graph_.add(is_gemm_ ? gemm(row, std::move(name)) : conv(row, std::move(name)));
    for (std::size_t i = 0; i < columns_.size(); ++i) sums_[i] += size(row, i + 1);
  }

  std::vector<std::string> assumptions() const {
    std::vector<std::string> all{
        fmt::format("Each row is {} in int8, run on its own, with nothing between layers.",
                    is_gemm_ ? "a matrix product" : "an unpadded convolution")};
    if (is_misnamed_) all.push_back(reading_order());
    if (is_reordered_)
      all.emplace_back("Sizes are read by their headings, which are not in SCALE-Sim's order.");
    for (const auto& [remark, layers] : layers_with_)
      all.push_back(fmt::format("{} ({} of {} layers).", remark, layers, graph_.operators().size()));
    for (const auto& [kind, lines] : left_out_)
      all.push_back(fmt::format("Left out of the topology: {} row{} {} ({}line {}).", lines.size(),
                                lines.size() > 1 ? "s" : "", kind, lines.size() > 1 ? "the first is " : "",
                                std::ranges::min(lines)));
    return all;
  }

  const SourceFile& file_;
  std::vector<CsvRow> rows_;
  LeftOut left_out_;
  std::vector<std::string> header_;
  /// Used only for parsing numbers and for error messages: it has our own headings and no rows.
  Csv table_;
  bool is_reordered_;
  Columns columns_;
  bool is_gemm_ = false;
  bool is_misnamed_ = false;
  double weights_ = 0;
  /// The sum of each size column over the layers so far.
  std::array<std::int64_t, conv_columns.size()> sums_{};
  std::map<std::string_view, int> layers_with_;
  OperatorGraph graph_;
};

}  // namespace

Model parse_topology(const SourceFile& file) { return TopologyReader(file, read_rows(file)).run(); }

}  // namespace tcosim::workload
