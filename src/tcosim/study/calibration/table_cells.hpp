#pragma once

#include <map>

#include <fmt/format.h>

#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/support/config/setting.hpp"
#include "tcosim/support/csv/csv.hpp"

namespace tcosim::study {

/// Aliases for optional columns. Ignoring one would silently give that size its default.
inline constexpr auto column_synonyms = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"batch", "batch_size,batchsize,bs"},
     {"groups", "group,num_groups"},
     {"pad_h", "padding_h,pad,padding"},
     {"pad_w", "padding_w,pad,padding"},
     {"stride_h", "stride,strides"},
     {"stride_w", "stride,strides"},
     {"dilation_h", "dilation"},
     {"dilation_w", "dilation"},
     {"chips", "num_chips,gpus,num_gpus"},
     {"tensor_parallel", "tp,tp_size,tensor_parallel_size"},
     {"pipeline_parallel", "pp,pp_size,pipeline_parallel_size"},
     {"expert_parallel", "ep,ep_size,expert_parallel_size"},
     {"context_parallel", "cp,cp_size,context_parallel_size"},
     {"micro_batch", "micro_batch_size,mbs"},
     {"top_k", "topk"},
     {"kv_dtype", "kv_cache_dtype"}});

/// Finds a table's columns by heading, and tracks which have been read.
class Columns {
 public:
  explicit Columns(const Csv& table) : read_(table.header.cells.size()) {
    for (int column = 0; column < std::ssize(read_); ++column)
      columns_.emplace(column_name(table.header.cells[column]), column);
    for (const auto& [name, others] : column_synonyms)
      for (const std::string& other : split(others, ','))
        if (const int column = find(other); column >= 0) columns_.emplace(name, column);
  }

  /// The column's index, or -1 if there is none.
  int find(std::string_view heading) const {
    const auto found = columns_.find(heading);
    return found == columns_.end() ? -1 : found->second;
  }
  int take(std::string_view heading) {
    const int column = find(heading);
    if (column >= 0) read_[column] = true;
    return column;
  }
  bool is_read(std::size_t column) const { return read_[column]; }

 private:
  /// Every cell that is read looks its heading up, and most headings differ in length.
  struct ShorterFirst {
    using is_transparent = void;
    bool operator()(std::string_view one, std::string_view other) const {
      return one.size() != other.size() ? one.size() < other.size() : one < other;
    }
  };

  std::map<std::string, int, ShorterFirst> columns_;
  std::vector<bool> read_;
};

/// One row's cells, by heading. A bad cell throws, with its place.
class Cells {
 public:
  Cells(const Csv& table, const CsvRow& row, Columns& columns)
      : table_(table), row_(row), columns_(columns) {}

  bool has(std::string_view heading) const { return columns_.find(heading) >= 0; }
  std::string_view text(std::string_view heading) const {
    const int column = columns_.take(heading);
    if (column < 0) return {};
    const std::string& cell = row_.cells[column];
    if (is_spreadsheet_error(cell))
      throw InputError(table_.where(row_, column),
                       fmt::format("in the column '{}', '{}' is a spreadsheet's error", heading, cell),
                       "mend the cell, or remove the row");
    return cell;
  }

  std::int64_t count(std::string_view heading, std::int64_t least = 1) const {
    if (const auto plain = plain_count(text(heading), least, kernel::size_limit)) return *plain;
    Setting cell = setting(heading);
    cell.text = fmt::format("{}", table_.number(row_, columns_.find(heading), true));
    return parse_count(cell, least, kernel::size_limit);
  }

  /// For a column that may be absent or empty.
  std::int64_t count_or(std::string_view heading, std::int64_t fallback, std::int64_t least = 1) const {
    return text(heading).empty() ? fallback : count(heading, least);
  }
  std::size_t choice(std::string_view heading, const std::vector<std::string>& names) const {
    return parse_choice(setting(heading), names);
  }

  Setting setting(std::string_view heading) const {
    return {.path = std::string(heading),
            .text = std::string(text(heading)),
            .where = table_.where(row_, columns_.find(heading))};
  }
  /// For a cell that may hold a path.
  Setting reference(std::string_view heading) const {
    Setting cell = setting(heading);
    cell.folder = std::filesystem::path(table_.file).parent_path();
    return cell;
  }

 private:
  const Csv& table_;
  const CsvRow& row_;
  Columns& columns_;
};

}  // namespace tcosim::study
