#include "tcosim/workload/traces/trace_columns.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/workload/traces/timestamp.hpp"

namespace tcosim::workload {
namespace {

/// Space-separated words.
using WordList = std::string_view;

bool is_among(std::string_view word, WordList list) {
  return !word.empty() && fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

/// Known headings of a length column, as `bare_heading` gives them, from most to least certain: a "length"
/// may count characters, and a column called `prompt` may hold the text.
using LengthHeadings = std::array<WordList, 4>;
constexpr LengthHeadings prompt_headings{
    "prompttokens",
    "contexttokens inputtokens requesttokens prefilltokens numprefilltokens numprompttokens numinputtokens "
    "inputtoks intokens tokensin prompttokencount inputtokencount usageprompttokens usageinputtokens isl",
    "inputlength inputlen promptlength promptlen promptsize inputsequencelength", "prompt input"};
constexpr LengthHeadings output_headings{
    "outputtokens",
    "generatedtokens completiontokens responsetokens decodetokens numdecodetokens numoutputtokens "
    "numgeneratedtokens outputtoks outtokens tokensout outputtokencount completiontokencount "
    "usagecompletiontokens usageoutputtokens osl",
    "outputlength outputlen responselength responselen completionlength tokensize outputsequencelength",
    "output"};

// An arrival column's heading is an event plus a suffix, as in `sent_at`, or one of the whole headings below.
constexpr WordList arrival_events = "arrival arrivals arrived arrive";
constexpr WordList start_events =
    "sent send submit submitted submission received receive recv created create creation start started begin "
    "enqueue enqueued queued issued issue requested dispatch dispatched launch launched scheduled";
constexpr WordList moment_endings = "at on timestamp ts date datetime";
constexpr WordList stamp_headings = "timestamp timestamps ts datetime date epoch unixtime eventtime";
constexpr WordList vague_headings = "time t offset timeoffset timesincestart";
constexpr WordList gap_headings = "interarrival interarrivals interarrivaltime interarrivalgap iat gap";

constexpr WordList filler_words = "in unix epoch utc iso rel relative";
constexpr EnumArray<TimeUnit, WordList> unit_words{
    {"", "s sec secs second seconds", "ms msec milli millis millisecond milliseconds",
     "us usec micro micros microsecond microseconds", "ns nsec nano nanos nanosecond nanoseconds",
     "min mins minute minutes", "h hr hour hours", "day days"}};

// Hints for judging whether an unrecognised column might hold times.
constexpr WordList duration_words = "latency duration ttft tpot itl tbt e2e timeout";
constexpr WordList time_parts = "time arriv date stamp clock epoch elapsed offset delay interval";
constexpr WordList time_words = "at ts t when tick ticks gap";
constexpr WordList counter_words =
    "id ids idx index no nr num number row seq request req turn session user unnamed token tokens length len "
    "size count total ratio score";

bool is_letter_or_digit(unsigned char letter) { return letter < 0x80 && std::isalnum(letter) != 0; }

/// A heading's words in lower case: `Arrival time (ms)` and `arrivalTimeMs` both give arrival, time and ms.
std::vector<std::string> words_of(std::string_view heading) {
  std::vector<std::string> words(1);
  char before = ' ';
  for (const char letter : replace_all(replace_all(heading.substr(0, 200), "µ", "u"), "μ", "u")) {
    const bool is_hump = before >= 'a' && before <= 'z' && letter >= 'A' && letter <= 'Z';
    if ((is_hump || !is_letter_or_digit(letter)) && !words.back().empty()) words.emplace_back();
    if (is_letter_or_digit(letter)) words.back() += lower_case({&letter, 1});
    before = letter;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

TimeUnit unit_named(std::string_view word) {
  for (const TimeUnit unit : values_of<TimeUnit>())
    if (is_among(word, unit_words[unit])) return unit;
  return TimeUnit::Auto;
}

/// What a heading may mean, from least to most likely to be the arrival time.
enum class Meaning : std::uint8_t { None, RequestTime, Vague, Gaps, StartTime, Stamp, Arrival };

Meaning meaning_of(std::string_view stem) {
  // Web servers log a request's duration under this name.
  if (stem == "requesttime" || stem == "reqtime") return Meaning::RequestTime;
  if (is_among(stem, gap_headings)) return Meaning::Gaps;
  if (is_among(stem, vague_headings)) return Meaning::Vague;
  if (is_among(stem, stamp_headings)) return Meaning::Stamp;
  for (std::size_t cut = 1; cut <= stem.size(); ++cut) {
    const std::string_view event = stem.substr(0, cut);
    const std::string_view ending = stem.substr(cut);
    const bool is_moment = is_among(ending, moment_endings);
    if (is_moment || ending.empty() || ending == "time" || ending == "offset") {
      if (is_among(event, arrival_events)) return Meaning::Arrival;
      if (is_among(event, start_events)) return is_moment ? Meaning::Stamp : Meaning::StartTime;
    }
  }
  for (const std::string_view prefix : {"request", "req", "time"})
    if (stem.starts_with(prefix)) return meaning_of(stem.substr(prefix.size()));
  return Meaning::None;
}

struct TimeHeading {
  Meaning meaning = Meaning::None;
  TimeUnit unit = TimeUnit::Auto;
};

TimeHeading read_time_heading(std::string_view heading) {
  TimeHeading found;
  std::string stem;
  for (const std::string& word : words_of(heading)) {
    if (const TimeUnit unit = unit_named(word); unit != TimeUnit::Auto) {
      found.unit = unit;
    } else if (!is_among(word, filler_words)) {
      stem += word;
    } else if (word == "epoch" || word == "unix") {
      found.meaning = Meaning::Stamp;
    }
  }
  if (stem.empty()) return found;
  found.meaning = meaning_of(stem);
  // The unit may be attached with no separator, as in `timestampms`.
  for (const std::string_view ending : {"ms", "us", "ns", "sec", "seconds"})
    if (found.meaning == Meaning::None && stem.ends_with(ending))
      if (const Meaning meaning = meaning_of(stem.substr(0, stem.size() - ending.size()));
          meaning != Meaning::None)
        found = {meaning, unit_named(ending)};
  return found;
}

std::optional<double> plain_number(std::string text) {
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && *end == '\0' ? std::optional(value) : std::nullopt;
}

std::optional<Timestamp> as_timestamp(std::string_view text) {
  try {
    return TimestampParser().parse(text);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// The columns that have the heading `name`, or else one that differs from it in case and punctuation alone.
std::vector<int> columns_named(const std::vector<std::string>& headings, const std::string& name) {
  std::vector<int> exact;
  std::vector<int> alike;
  const std::string bare = bare_heading(name);
  for (int column = 0; column < std::ssize(headings); ++column) {
    if (headings[column] == name) exact.push_back(column);
    if (!bare.empty() && bare_heading(headings[column]) == bare) alike.push_back(column);
  }
  return exact.empty() ? alike : exact;
}

std::vector<int> length_columns(const std::vector<std::string>& headings, const LengthHeadings& known,
                                const std::string& given) {
  if (!given.empty()) return columns_named(headings, given);
  std::vector<int> found;
  for (std::size_t rank = 0; rank < known.size() && found.empty(); ++rank)
    for (int column = 0; column < std::ssize(headings); ++column)
      if (is_among(bare_heading(headings[column]), known[rank])) found.push_back(column);
  return found;
}

class ColumnChooser {
 public:
  ColumnChooser(const Csv& sample, const TraceFormat& format) : sample_(sample), format_(format) {}

  TraceColumns run() {
    columns_.prompt = choose_length("prompt", prompt_headings, format_.prompt_column);
    columns_.output = choose_length("output", output_headings, format_.output_column);
    if (columns_.prompt == columns_.output)
      refuse(columns_.prompt, fmt::format("'{}' cannot be both lengths", headings_[columns_.prompt]),
             "check 'trace_prompt_column' and 'trace_output_column'");
    for (const CsvRow& row : sample_.rows)
      if (const std::string_view cell = cell_of(row, columns_.prompt); !cell.empty() && is_digit(cell[0]))
        requests_.push_back(&row);
    choose_time();
    if (columns_.time < 0) return columns_;
    columns_.unit = read_time_heading(headings_[columns_.time]).unit;
    choose_date();
    return columns_;
  }

 private:
  [[noreturn]] void refuse(int column, const std::string& cause, std::string_view help) const {
    throw InputError(sample_.where(sample_.header, column), cause, help);
  }

  static std::string_view cell_of(const CsvRow& row, int column) {
    return column < std::ssize(row.cells) ? std::string_view(row.cells[column]) : "";
  }

  /// The first cell of a column that is not empty.
  std::string first_value(int column) const {
    for (const CsvRow* row : requests_)
      if (!cell_of(*row, column).empty()) return row->cells[column];
    return {};
  }

  /// Whether a column holds dates with times, or Unix times, which cannot be mistaken for durations.
  bool holds_moments(int column) const {
    const std::string value = first_value(column);
    const std::optional<Timestamp> stamp = as_timestamp(value);
    return (stamp && stamp->date) || epoch_unit(plain_number(value).value_or(0)) != TimeUnit::Auto;
  }

  /// Whether a column's numbers mostly differ, as times and gaps do, but are not just a row counter.
  bool varies(int column) const {
    std::vector<double> values;
    for (const CsvRow* row : requests_)
      if (const auto value = plain_number(std::string(cell_of(*row, column)))) values.push_back(*value);
    const std::set distinct(values.begin(), values.end());
    if (values.size() < 5 || distinct.size() == 1) return false;
    const bool is_counter =
        distinct.size() == values.size() && *distinct.rbegin() - *distinct.begin() == values.size() - 1.0;
    return !is_counter && (std::ranges::is_sorted(values) || 4 * distinct.size() > values.size());
  }

  int only_one(const std::vector<int>& found, std::string_view what, std::string_view key) const {
    if (found.size() == 1) return found[0];
    std::vector<std::string> names;
    names.reserve(found.size());
    for (const int column : found) names.push_back(headings_[column]);
    refuse(found[1], fmt::format("'{}' could each be {}", fmt::join(names, "' and '"), what),
           names[0] == names[1] ? "rename one"
                                : fmt::format("name the right one with the workload's key '{}'", key));
  }

  int find_named(const std::string& name, std::string_view what, std::string_view key) const {
    const std::vector<int> found = columns_named(headings_, name);
    if (found.empty())
      refuse(0, fmt::format("this trace has no column '{}', which '{}' names", name, key),
             suggest(name, headings_));
    return only_one(found, what, key);
  }

  int choose_length(std::string_view part, const LengthHeadings& known, const std::string& given) const {
    const std::string what = fmt::format("the tokens of each {}", part);
    const std::string key = fmt::format("trace_{}_column", part);
    if (!given.empty()) return find_named(given, what, key);
    const std::vector<int> found = length_columns(headings_, known, given);
    if (found.empty())
      refuse(0, "this trace names no column for " + what,
             fmt::format("a trace starts with a header such as 'timestamp,prompt_tokens,output_tokens'; the "
                         "workload's key '{}' names another column",
                         key));
    return only_one(found, what, key);
  }

  /// A score for how surely a column holds arrival times; 0 if its heading does not suggest it.
  int sureness(int column) const {
    // A date with no time of day, or an empty column, is a last resort: parsing its rows will then fail.
    const std::string value = first_value(column);
    const Meaning meaning = read_time_heading(headings_[column]).meaning;
    if (meaning == Meaning::None || (meaning == Meaning::RequestTime && !holds_moments(column))) return 0;
    if (value.empty() || (!as_timestamp(value) && parse_date(value))) return 1;
    if (meaning == Meaning::Arrival) return 4;
    return meaning >= Meaning::StartTime || holds_moments(column) ? 3 : 2;
  }

  void choose_time() {
    constexpr std::string_view what = "when requests arrive";
    if (!format_.gap_column.empty()) {
      columns_.time = find_named(format_.gap_column, "the gaps between requests", "trace_gap_column");
      columns_.has_gaps = true;
      return;
    }
    if (lower_case(format_.time_column) == "none") return;
    if (!format_.time_column.empty()) {
      columns_.time = find_named(format_.time_column, what, "trace_time_column");
      columns_.has_gaps = read_time_heading(headings_[columns_.time]).meaning == Meaning::Gaps;
      return;
    }
    std::vector<int> best;
    for (int column = 0, most = 1; column < std::ssize(headings_); ++column) {
      const int own = columns_.reads(column) ? 0 : sureness(column);
      if (own > most) best.clear();
      if (own >= most) best.push_back(column);
      most = std::max(most, own);
    }
    if (best.empty()) return refuse_possible_times();
    columns_.time = only_one(best, what, "trace_time_column");
    const Meaning meaning = read_time_heading(headings_[columns_.time]).meaning;
    columns_.has_gaps = meaning == Meaning::Gaps;
    const bool may_be_gaps = is_among(bare_heading(headings_[columns_.time]), "arrival arrivals");
    columns_.may_be_durations = (meaning == Meaning::Vague || meaning == Meaning::StartTime || may_be_gaps) &&
                                !holds_moments(columns_.time);
  }

  bool may_hold_times(int column) const {
    const std::vector<std::string> words = words_of(headings_[column]);
    const auto has_word = [&](WordList list) {
      return std::ranges::any_of(words, [&](const std::string& word) { return is_among(word, list); });
    };
    const std::string value = first_value(column);
    if (has_word(duration_words)) return false;
    if (as_timestamp(value) || parse_date(value)) return true;
    const std::string bare = bare_heading(headings_[column]);
    for (const std::string& part : split(time_parts, ' '))
      if (bare.find(part) != std::string::npos && value.find_first_of("0123456789") != std::string::npos)
        return true;
    if (has_word(time_words) || read_time_heading(headings_[column]).unit != TimeUnit::Auto) return true;
    if (has_word(counter_words) || headings_[column].empty() || headings_[column] == "#") return false;
    return holds_moments(column) || varies(column);
  }

  /// Throws if an unused column might hold arrival times: ignoring it would make all requests arrive at once.
  void refuse_possible_times() const {
    for (int column = 0; column < std::ssize(headings_); ++column)
      if (!columns_.reads(column) && may_hold_times(column))
        refuse(column, fmt::format("it is unclear whether '{}' is when requests arrive", headings_[column]),
               "if it is, name it with the workload's key 'trace_time_column', or with 'trace_gap_column' if "
               "it counts from the row before; if no column is, set 'trace_time_column' to none");
  }

  void choose_date() {
    const std::optional<Timestamp> stamp = as_timestamp(first_value(columns_.time));
    if (!stamp || stamp->date) return;
    for (int column = 0; column < std::ssize(headings_); ++column) {
      if (columns_.reads(column) || !parse_date(first_value(column))) continue;
      if (columns_.date >= 0)
        refuse(column,
               fmt::format("'{}' and '{}' could each be the date of '{}'", headings_[columns_.date],
                           headings_[column], headings_[columns_.time]),
               "join the date and the time in one column");
      columns_.date = column;
    }
  }

  const Csv& sample_;
  const TraceFormat& format_;
  const std::vector<std::string>& headings_ = sample_.header.cells;
  /// The sampled rows that are requests, and not comments.
  std::vector<const CsvRow*> requests_;
  TraceColumns columns_;
};

}  // namespace

std::string bare_heading(std::string_view heading) {
  return fmt::format("{}", fmt::join(words_of(heading), ""));
}

int count_length_headings(const CsvRow& row, const TraceFormat& format) {
  return static_cast<int>(!length_columns(row.cells, prompt_headings, format.prompt_column).empty()) +
         static_cast<int>(!length_columns(row.cells, output_headings, format.output_column).empty());
}

TraceColumns choose_columns(const Csv& sample, const TraceFormat& format) {
  TraceColumns columns = ColumnChooser(sample, format).run();
  const std::vector<std::string>& headings = sample.header.cells;
  if (const auto blocks = std::ranges::find(headings, "hashids", bare_heading); blocks != headings.end())
    columns.blocks = static_cast<int>(blocks - headings.begin());
  return columns;
}

TimeUnit epoch_unit(double time) {
  using enum TimeUnit;
  for (const TimeUnit unit : {Second, Millisecond, Microsecond, Nanosecond}) {
    if (time >= 0.9e9 && time <= 4.1e9) return unit;
    time /= 1000;
  }
  return Auto;
}

}  // namespace tcosim::workload
