#include "tcosim/workload/traces/trace.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tcosim/support/csv/line_reader.hpp"
#include "tcosim/workload/traces/arrivals.hpp"
#include "tcosim/workload/traces/bench_result.hpp"

namespace tcosim::workload {
namespace {

constexpr std::uintmax_t gibibyte_limit = 8;
/// Columns are chosen from a sample: this many rows, or those in the first MiB if they are fewer.
constexpr std::size_t sample_rows = 100;
constexpr std::size_t sample_bytes = 1 << 20;
constexpr std::size_t key_limit = 1000;
/// JSON objects nested deeper than this are ignored.
constexpr int nesting_limit = 3;

void check_line_count(std::size_t lines, const std::string& file) {
  if (lines > trace_line_limit)
    throw InputError({file},
                     fmt::format("the trace is over the limit of {} lines", with_commas(trace_line_limit)),
                     "keep its first rows");
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string describe_span(Seconds span) {
  if (span < one_hour) return to_string(span);
  const bool is_long = span > one_day * 2;
  return fmt::format("{} s ({:.3g} {})", with_commas(span.value), span / (is_long ? one_day : one_hour),
                     is_long ? "days" : "h");
}

/// Turns the rows under one header into requests.
class TraceBuilder {
 public:
  /// The rows of `sample` are the trace's first. Memory is reserved for a request on each of the `lines`.
  TraceBuilder(Csv sample, const TraceFormat& format, bool is_json, std::size_t lines)
      : table_(std::move(sample)),
        columns_(choose_columns(table_, format)),
        is_json_(is_json),
        block_tokens_(format.block_tokens) {
    if (columns_.time >= 0) arrivals_.emplace(table_, columns_, format, is_json);
    requests_.reserve(lines + 1);
    for (CsvRow& row : table_.rows) add(row);
  }

  const Csv& table() const { return table_; }
  const TraceColumns& columns() const { return columns_; }

  void add(CsvRow& row) {
    check_line_count(row.line - 1, table_.file);
    if (const std::string_view kind = is_json_ ? "" : kind_of_other_row(row); !kind.empty())
      return leave_out(kind, row.line);
    table_.fit_to_header(row);
    for (const int column : {columns_.prompt, columns_.output, columns_.time})
      if (is_json_ && column >= 0 && row.cells[column].empty())
        throw InputError(table_.where(row, 0),
                         fmt::format("this request has no number for '{}'", heading(column)));
    Request request({}, tokens(row, columns_.prompt), tokens(row, columns_.output));
    if (request.prompt_tokens == 0 || request.output_tokens == 0) {
      if (arrivals_) arrivals_->skip(row);
      return leave_out("with 0 tokens, taken for failed requests", row.line);
    }
    if (arrivals_) request.arrival = Seconds{arrivals_->read(row)};
    requests_.push_back(request);
    if (columns_.blocks >= 0) blocks_.add(row.cells[columns_.blocks]);
    last_line_ = row.line;
  }

  TraceFile finish() {
    if (requests_.empty())
      throw InputError(table_.where(table_.header, 0),
                       "this trace has no request with both a prompt and an output");
    if (ends_with_sums()) {
      requests_.pop_back();
      if (columns_.blocks >= 0) blocks_.drop_last();
      leave_out(totals, last_line_);
    }
    const std::string reading = arrivals_ ? arrivals_->finish(requests_) : "";
    sort_by_arrival();
    std::vector<std::string> notes{describe(reading)};
    if (!blocks_.empty()) notes.push_back(size_blocks());
    for (const auto& [kind, rows] : left_out_)
      notes.push_back(fmt::format("Left out of the trace {}: {} {} ({}line {}).", name(),
                                  counted(rows.count, "row"), kind, rows.count > 1 ? "the first is " : "",
                                  rows.first_line));
    return {RequestTrace(std::move(requests_), std::move(blocks_)), std::move(notes)};
  }

 private:
  static constexpr std::string_view totals = "of totals or other statistics";
  struct Rows {
    std::size_t count;
    int first_line;
  };

  std::string name() const { return std::filesystem::path(table_.file).filename().string(); }
  const std::string& heading(int column) const { return table_.header.cells[column]; }

  void sort_by_arrival() {
    if (std::ranges::is_sorted(requests_, {}, &Request::arrival)) return;
    if (!blocks_.empty()) {
      std::vector<std::size_t> order(requests_.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](std::size_t index) { return requests_[index].arrival; });
      blocks_.reorder(order);
    }
    std::ranges::stable_sort(requests_, {}, &Request::arrival);
  }

  /// Sets the tokens in each prefix block, and returns a note on what the prompts share.
  std::string size_blocks() {
    const std::optional<std::int64_t> tokens =
        block_tokens_ ? block_tokens_ : blocks_.infer_tokens(requests_);
    if (!tokens)
      throw InputError(table_.where(table_.header, is_json_ ? 0 : columns_.blocks),
                       fmt::format("no size of block gives each prompt as many as its '{}' lists",
                                   heading(columns_.blocks)),
                       "give the tokens in a block as 'trace_block_tokens'");
    blocks_.set_tokens(*tokens, requests_);
    return fmt::format(
        "In {}, '{}' lists blocks of {}. On average {} tokens of a prompt were in an earlier one.", name(),
        heading(columns_.blocks), counted(*tokens, "token"), with_commas(blocks_.mean_shared_tokens()));
  }

  void leave_out(std::string_view kind, int line) {
    ++left_out_.try_emplace(kind, Rows{0, line}).first->second.count;
  }

  /// Why a row is not a request (a comment, a repeated header or a total); empty if it is meant to be one.
  std::string_view kind_of_other_row(const CsvRow& row) const {
    const auto cell = [&](int column) {
      return column >= 0 && column < std::ssize(row.cells) ? std::string_view(row.cells[column]) : "";
    };
    const auto has_digit = [&](int column) { return std::ranges::any_of(cell(column), is_digit); };
    const bool has_lengths = has_digit(columns_.prompt) && has_digit(columns_.output);
    const std::string_view first = cell(0);
    if (first.starts_with('#') && !is_spreadsheet_error(first)) {
      // A first cell such as #17 is a request id, even if another cell of the row is broken.
      const bool is_id = !columns_.reads(0) && !first.starts_with("# ") &&
                         (has_lengths || std::ranges::any_of(row.cells, is_spreadsheet_error));
      if (!is_id) return "starting with '#', taken for comments";
    }
    if (!has_lengths && std::ranges::equal(row.cells, table_.header.cells, {}, bare_heading, bare_heading))
      return "repeating the header";
    const auto label = std::ranges::find_if_not(row.cells, &std::string::empty);
    if (label == row.cells.end() || is_digit(label->front())) return {};
    // In a complete row, a word such as 'sum' may be a task's name, unless its column is otherwise numeric.
    const bool may_be_named =
        has_lengths && has_digit(columns_.time) && !is_digit(table_.rows[0].cells[0][0]);
    return !may_be_named && (labels_a_total(*label) || names_a_statistic(*label)) ? totals : "";
  }

  /// Whether the last row's lengths are the sums of the others, which marks a totals row whatever its label.
  bool ends_with_sums() const {
    std::int64_t prompts = 0;
    std::int64_t outputs = 0;
    for (const Request& request : std::span(requests_).first(requests_.size() - 1)) {
      prompts += request.prompt_tokens;
      outputs += request.output_tokens;
    }
    return requests_.size() > 3 && requests_.back().prompt_tokens == prompts &&
           requests_.back().output_tokens == outputs;
  }

  std::int64_t tokens(const CsvRow& row, int column) const {
    const double count = table_.number(row, column, true);
    if (count < 0 || count > context_limit || count != std::floor(count))
      throw InputError(table_.where(row, column),
                       fmt::format("'{}' cannot be {}", heading(column), row.cells[column]),
                       fmt::format("give a whole number of tokens, up to {}", with_commas(context_limit)));
    return static_cast<std::int64_t>(count);
  }

  std::string describe(const std::string& reading) const {
    std::string text = fmt::format("The trace {} has {}", name(), counted(requests_.size(), "request"));
    if (arrivals_) {
      const Seconds span = requests_.back().arrival;
      text += fmt::format("{}. Arrivals are from {}'{}', read as {}.",
                          span.value > 0 ? " over " + describe_span(span) : ", which all arrive at once",
                          columns_.date < 0 ? "" : fmt::format("'{}' and ", heading(columns_.date)),
                          heading(columns_.time), reading);
    } else {
      text += " and no column of arrival times, so they all arrive at once.";
    }
    text +=
        fmt::format(" Lengths are from '{}' and '{}'.", heading(columns_.prompt), heading(columns_.output));
    constexpr std::size_t most_named = 10;
    std::vector<std::string> unused;
    for (int column = 0; column < std::ssize(table_.header.cells); ++column)
      if (!columns_.reads(column) && !heading(column).empty())
        unused.push_back(heading(column).substr(0, 60));
    if (unused.empty()) return text;
    const std::size_t more = unused.size() - std::min(unused.size(), most_named);
    unused.resize(unused.size() - more);
    return fmt::format("{} Not used: '{}'{}.", text, fmt::join(unused, "', '"),
                       more > 0 ? fmt::format(" and {} more", more) : "");
  }

  /// The header, and only the sampled rows.
  Csv table_;
  TraceColumns columns_;
  bool is_json_;
  std::optional<std::int64_t> block_tokens_;
  std::optional<ArrivalReader> arrivals_;
  std::vector<Request> requests_;
  PrefixBlocks blocks_;
  /// The line of the last request.
  int last_line_ = 0;
  std::map<std::string_view, Rows> left_out_;
};

TraceFile read_table(LineReader& reader, const std::string& file, const TraceFormat& format,
                     std::size_t lines) {
  // If no row names both lengths, take the most header-like row, so that the error can say what it lacks.
  std::optional<CsvHeader> header;
  for (int needed = 2; needed >= 0 && !header; --needed)
    header = find_header(reader.start(), [&](const CsvRow& row) {
      return row.cells.size() > 1 && count_length_headings(row, format) >= needed;
    });
  if (!header) header = {{1}, ',', 0};

  CsvSplitter splitter(file, header->separator);
  std::size_t bytes = 0;
  const auto next_row = [&]() -> CsvRow* {
    while (const std::optional<std::string_view> line = reader.next()) {
      bytes += line->size();
      if (reader.line() <= header->last_line) continue;
      if (CsvRow* row = splitter.read(*line, reader.line())) return row;
    }
    splitter.finish();
    return nullptr;
  };
  Csv sample{file, header->row};
  if (count_length_headings(sample.header, format) == 2)
    for (const CsvRow* row = nullptr;
         sample.rows.size() < sample_rows && bytes < sample_bytes && (row = next_row()) != nullptr;)
      sample.rows.push_back(*row);
  TraceBuilder builder(std::move(sample), format, false, lines);
  while (CsvRow* row = next_row()) builder.add(*row);
  return builder.finish();
}

/// The next line's object, or null at the end of the file. Adds the line's size to `bytes`.
nlohmann::json next_object(LineReader& reader, const std::string& file, std::size_t& bytes) {
  while (const std::optional<std::string_view> line = reader.next()) {
    if (trim(*line).empty()) continue;
    bytes += line->size();
    nlohmann::json object = nlohmann::json::parse(*line, nullptr, false);
    if (!object.is_object())
      throw InputError(
          {file, reader.line(), 1}, "this line is not a whole JSON object",
          "a trace in JSON has one request on each line, with no brackets or commas around them");
    return object;
  }
  return nullptr;
}

/// A JSON value as a CSV cell; empty if it is absent, or a list other than of prefix blocks. A dotted key,
/// like `timing.start`, is nested.
std::string cell_of(const nlohmann::json& object, const std::string& key) {
  const auto value = object.find(key);
  if (const std::size_t dot = key.find('.'); value == object.end() && dot != std::string::npos) {
    const auto outer = object.find(key.substr(0, dot));
    return outer == object.end() ? "" : cell_of(*outer, key.substr(dot + 1));
  }
  if (value != object.end() && value->is_array() && bare_heading(key) == "hashids") return value->dump();
  if (value == object.end() || value->is_structured() || value->is_null()) return {};
  return value->is_string() ? value->get<std::string>() : value->dump();
}

/// Adds an object's new keys to `keys`, nested ones included, stopping past `key_limit`.
void add_keys(const nlohmann::json& object, const std::string& prefix, std::vector<std::string>& keys) {
  for (const auto& entry : object.items()) {
    const std::string key = prefix + entry.key();
    if (keys.size() > key_limit) return;
    if (entry.value().is_object() && std::ranges::count(key, '.') < nesting_limit) {
      add_keys(entry.value(), key + ".", keys);
    } else if (std::ranges::count(keys, key) == 0) {
      keys.push_back(key);
    }
  }
}

TraceFile read_json_lines(LineReader& reader, const std::string& file, const TraceFormat& format,
                          std::size_t lines) {
  // The header has the keys of all the sample's objects, since the first may lack some.
  Csv sample{file};
  std::vector<std::string>& keys = sample.header.cells;
  std::size_t bytes = 0;
  while (sample.rows.size() < sample_rows && bytes < sample_bytes) {
    const nlohmann::json object = next_object(reader, file, bytes);
    if (object.is_null()) break;
    if (sample.rows.empty()) sample.header.line = reader.line();
    add_keys(object, "", keys);
    if (keys.size() > key_limit)
      throw InputError({file, reader.line(), 1}, fmt::format("the requests have over {} keys", key_limit));
    CsvRow& row = sample.rows.emplace_back(CsvRow{reader.line()});
    for (const std::string& key : keys) row.cells.push_back(cell_of(object, key));
  }
  CsvRow row{0, keys};
  TraceBuilder builder(std::move(sample), format, true, lines);
  for (nlohmann::json object; !(object = next_object(reader, file, bytes)).is_null();) {
    row.line = reader.line();
    for (int column = 0; column < std::ssize(row.cells); ++column)
      if (builder.columns().reads(column))
        row.cells[column] = cell_of(object, builder.table().header.cells[column]);
    builder.add(row);
  }
  return builder.finish();
}

TraceFile bench_trace(const std::filesystem::path& path) {
  const std::vector<BenchResult> results =
      parse_bench_results(read_file(InputPath{path}, bench_result_mebibytes));
  if (results.size() > 1)
    throw InputError(results[1].where, fmt::format("this file has the results of {} runs", results.size()),
                     "keep the one to replay");
  const BenchResult& run = results.front();
  std::string source;
  TraceFile trace{RequestTrace(run.requests(source))};
  if (!run.rate) trace.concurrency = run.concurrency;
  trace.notes = {fmt::format("The trace {} is a result of `vllm bench serve`, with {}. {}",
                             path.filename().string(), counted(trace.requests.size(), "request"), source)};
  if (run.rate && run.concurrency)
    trace.notes.push_back(
        fmt::format("Its limit of {} at once is not applied.", counted(*run.concurrency, "request")));
  return trace;
}

}  // namespace

TraceFile read_trace(const std::filesystem::path& path, const TraceFormat& format) {
  const std::string file = path.string();
  LineReader reader(path);
  std::error_code has_no_size;
  if (std::filesystem::file_size(path, has_no_size) > gibibyte_limit << 30 && !has_no_size)
    throw InputError({file}, fmt::format("the file is over the limit of {} GiB", gibibyte_limit));
  if (is_bench_result(reader.start())) return bench_trace(path);
  const std::size_t lines = count_lines(path, trace_line_limit);
  check_line_count(lines, file);
  const std::string_view start = trim(reader.start());
  // Check the second line too, so that JSON after a comment or a bracket gets a JSON error.
  const bool is_json = start.starts_with('{') ||
                       trim(start.substr(start.find('\n') + 1)).starts_with("{\"") ||
                       (start.starts_with('[') && trim(start.substr(1)).starts_with('{'));
  return is_json ? read_json_lines(reader, file, format, lines) : read_table(reader, file, format, lines);
}

const TraceFile& TraceCache::read(const InputPath& input, const TraceFormat& format) {
  input.notice_read();
  const auto known = traces_.find({input.path, format});
  return known != traces_.end() ? known->second
                                : traces_[{input.path, format}] = read_trace(input.path, format);
}

}  // namespace tcosim::workload
