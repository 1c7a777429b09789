#include "tcosim/importers/trace.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <span>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tcosim/base/csv.hpp"
#include "tcosim/importers/timestamp.hpp"

namespace tcosim {
namespace {

constexpr std::size_t mebibyte_limit = 128;
constexpr int title_limit = 20;
/// For a line of JSON, which takes many times its size once parsed. It may hold the prompt's text.
constexpr std::size_t line_mebibyte_limit = 4;

// Headings, less their letter case and punctuation. The earliest that a file has counts.
using Names = std::span<const std::string_view>;
constexpr auto prompt_names = std::to_array<std::string_view>(
    {"prompttokens", "contexttokens", "inputtokens", "requesttokens", "numprefilltokens", "prefilltokens",
     "numprompttokens", "numinputtokens", "inputtoks", "inputlength", "inputlen", "promptlength", "promptlen",
     "promptsize", "isl", "prompt", "input"});
constexpr auto output_names = std::to_array<std::string_view>(
    {"outputtokens", "generatedtokens", "completiontokens", "responsetokens", "numdecodetokens",
     "decodetokens", "numoutputtokens", "numgeneratedtokens", "outputtoks", "outputlength", "outputlen",
     "responselength", "tokensize", "osl", "output"});
constexpr auto arrival_names =
    std::to_array<std::string_view>({"arrivaltime", "arrivaltimestamp", "arrivedat", "arrival", "timestamp",
                                     "requesttime", "starttime", "createdat", "datetime", "time", "ts", "t"});
constexpr auto gap_names = std::to_array<std::string_view>({"interarrivaltime", "interarrival", "gap"});
/// What may end a time's heading, with the seconds in one.
constexpr auto time_units = std::to_array<std::pair<std::string_view, double>>(
    {{"", 0}, {"s", 1}, {"sec", 1}, {"seconds", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}});

struct Columns {
  int prompt = -1;
  int output = -1;
  int time = -1;
  /// Whether each time counts from the row before.
  bool has_gaps = false;
  /// In seconds; 0 if the heading does not say.
  double unit = 0;

  bool has_lengths() const { return prompt >= 0 && output >= 0; }
};

Columns find_columns(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    heading = lower_case(heading);
    std::erase_if(heading, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  }
  const auto find = [&](Names names, std::string_view ending = {}) {
    for (const std::string_view name : names)
      if (const auto found = std::ranges::find(headings, std::string(name).append(ending));
          found != headings.end())
        return static_cast<int>(found - headings.begin());
    return -1;
  };
  const int prompt = find(prompt_names);
  const int output = find(output_names);
  for (const bool has_gaps : {false, true})
    for (const auto& [ending, unit] : time_units)
      if (const int time = find(has_gaps ? Names(gap_names) : Names(arrival_names), ending); time >= 0)
        return {prompt, output, time, has_gaps, unit};
  return {prompt, output};
}

/// Only a count since 1970 is as large as 1e11, so its size gives its unit.
double unit_by_size(double time) { return time < 1e11 ? 1 : time < 1e14 ? 1e-3 : time < 1e17 ? 1e-6 : 1e-9; }

/// Gathers the rows under one header.
class TraceBuilder {
 public:
  TraceBuilder(const std::string& file, CsvRow header, bool is_mooncakes = false)
      : table_{file, std::move(header)},
        columns_(find_columns(table_.header.cells)),
        is_mooncakes_(is_mooncakes) {
    const std::vector<std::string>& headings = table_.header.cells;
    if (!columns_.has_lengths())
      throw InputError(table_.where(table_.header, 0),
                       fmt::format("this trace names no column for the tokens of each {}",
                                   columns_.prompt < 0 ? "prompt" : "output"),
                       "a trace starts with a header such as 'timestamp,prompt_tokens,output_tokens'");
    // Passing over it would make every request arrive at once.
    for (int column = 0; column < std::ssize(headings) && columns_.time < 0; ++column)
      for (const char* word : {"time", "arriv", "date"})
        if (lower_case(headings[column]).find(word) != std::string::npos)
          throw InputError(
              table_.where(table_.header, column),
              fmt::format("it is unclear whether '{}' is when requests arrive", headings[column]),
              "if it is, name it 'timestamp' or 'timestamp_ms'; if not, remove it");
  }

  const std::vector<std::string>& headings() const { return table_.header.cells; }
  bool reads(int column) const {
    return column == columns_.prompt || column == columns_.output || column == columns_.time;
  }

  void add(CsvRow& row) {
    if (row.cells.size() > headings().size())
      throw InputError(
          table_.where(row, static_cast<int>(headings().size())),
          fmt::format("this row has {} cells, but the header has {}", row.cells.size(), headings().size()),
          "put quotes around a cell that holds the separator");
    row.cells.resize(headings().size());
    const Request request{{}, tokens(row, columns_.prompt), tokens(row, columns_.output)};
    const Timestamp stamp = columns_.time < 0 ? Timestamp{} : time(row);
    if (request.prompt_tokens == 0 || request.output_tokens == 0) return;
    if (requests_.size() == request_limit)
      throw InputError(table_.where(row, 0),
                       fmt::format("the trace is over the limit of {} requests", with_commas(request_limit)),
                       "keep its first rows");
    requests_.push_back(request);
    stamps_.push_back(stamp);
  }

  std::vector<Request> finish() {
    const Location where = table_.where(table_.header, 0);
    if (requests_.empty())
      throw InputError(where, "this trace has no request with both a prompt and an output");
    const std::vector<double> times = elapsed_seconds(stamps_);
    if (times.empty())
      throw InputError(where, "some dates have the day first, and some the month",
                       "write them as 2023-11-16");
    const double unit = is_dated_.value_or(true) ? 1 : numeric_unit();
    if (std::ranges::max(times) * unit > one_year.value)
      throw InputError(where, "the arrivals span over a year",
                       "look for a mistyped time, or name the unit, as in 'timestamp_ms'");
    for (std::size_t i = 0; i < times.size(); ++i) requests_[i].arrival = Seconds{times[i] * unit};
    std::ranges::stable_sort(requests_, {}, &Request::arrival);
    return std::move(requests_);
  }

 private:
  std::int64_t tokens(const CsvRow& row, int column) const {
    const double count = table_.number(row, column, true);
    if (count < 0 || count > context_limit || count != std::floor(count))
      throw InputError(table_.where(row, column),
                       fmt::format("'{}' cannot be {}", headings()[column], row.cells[column]),
                       fmt::format("give a whole number of tokens, up to {}", with_commas(context_limit)));
    return static_cast<std::int64_t>(count);
  }

  Timestamp time(const CsvRow& row) {
    const std::string& text = row.cells[columns_.time];
    const bool is_dated = !columns_.has_gaps && text.find(':') != std::string::npos;
    if (!is_dated_) is_dated_ = is_dated;
    if (*is_dated_) return parse_timestamp(text, table_.where(row, columns_.time));
    const double number = table_.number(row, columns_.time, false);
    if (columns_.has_gaps && number < 0)
      throw InputError(table_.where(row, columns_.time), "the gap between two requests cannot be negative");
    return {.seconds = columns_.has_gaps ? clock_ += number : number};
  }

  double numeric_unit() const {
    if (columns_.unit > 0) return columns_.unit;
    const double first = stamps_.front().seconds;
    // Mooncake's traces count milliseconds from their start.
    if (is_mooncakes_ && first < 1e9) return 1e-3;
    // Azure's times are dates, so numbers there are a spreadsheet's days since 1900.
    const bool counts_days = headings()[columns_.time] == "TIMESTAMP" && first > 43'000 && first < 60'000 &&
                             std::abs(stamps_.back().seconds - first) < 31;
    return counts_days ? 24 * 3600 : unit_by_size(first);
  }

  Csv table_;
  Columns columns_;
  bool is_mooncakes_;
  /// The first row decides.
  std::optional<bool> is_dated_;
  double clock_ = 0;
  std::vector<Request> requests_;
  std::vector<Timestamp> stamps_;
};

std::vector<Request> read_table(const SourceFile& file) {
  // The nearest thing to a header, for the message if there is none.
  CsvRow nearest{1};
  for (const char separator : {',', ';', '\t'}) {
    std::optional<TraceBuilder> builder;
    int titles = 0;
    for_each_row(file, separator, [&](CsvRow& row) {
      if (builder) {
        if (!row.cells.front().starts_with('#') && row.cells != builder->headings()) builder->add(row);
      } else if (const Columns columns = find_columns(row.cells); columns.has_lengths()) {
        builder.emplace(file.name, row);
      } else if (columns.prompt >= 0 || columns.output >= 0) {
        nearest = row;
      }
      return builder || ++titles < title_limit;
    });
    if (builder) return builder->finish();
  }
  return TraceBuilder(file.name, nearest).finish();
}

TraceBuilder start_json(const Location& where, const nlohmann::json& first) {
  CsvRow header{where.line};
  for (const auto& entry : first.items()) header.cells.push_back(entry.key());
  return {where.file, std::move(header), first.contains("input_length") && first.contains("timestamp")};
}

std::vector<Request> read_json_lines(const SourceFile& file) {
  std::optional<TraceBuilder> builder;
  Location where{file.name, 0, 1};
  for (std::string_view rest = file.text; !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size() - 1) + 1;
    const std::string_view line = trim(rest.substr(0, end));
    rest.remove_prefix(end);
    ++where.line;
    if (line.empty()) continue;
    if (line.size() > line_mebibyte_limit << 20)
      throw InputError(where, fmt::format("this line is over the limit of {} MiB", line_mebibyte_limit),
                       "a trace in JSON has one request on each line");
    const auto object = nlohmann::json::parse(line, nullptr, false);
    if (!object.is_object())
      throw InputError(where, "this line is not a whole JSON object",
                       "a trace in JSON has one request on each line");
    if (!builder) builder = start_json(where, object);
    CsvRow row{where.line, std::vector<std::string>(builder->headings().size())};
    for (int column = 0; column < std::ssize(row.cells); ++column) {
      if (!builder->reads(column)) continue;
      const std::string& key = builder->headings()[column];
      const auto value = object.find(key);
      if (value == object.end() || value->is_structured())
        throw InputError(where, fmt::format("this request has no number for '{}'", key));
      row.cells[column] = value->is_string() ? value->get<std::string>() : value->dump();
    }
    builder->add(row);
  }
  return builder ? builder->finish() : std::vector<Request>{};
}

}  // namespace

std::vector<Request> read_trace(const std::filesystem::path& path) {
  // Reading takes room for the whole limit, so a small file gets a small one.
  std::error_code ignored;
  const std::uintmax_t mebibytes = (std::filesystem::file_size(path, ignored) >> 20) + 1;
  const SourceFile file = read_file(path, std::min<std::uintmax_t>(mebibytes, mebibyte_limit));
  return trim(file.text).starts_with('{') ? read_json_lines(file) : read_table(file);
}

}  // namespace tcosim
