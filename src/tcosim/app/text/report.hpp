#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "tcosim/support/base/enum_names.hpp"

namespace tcosim::app {

inline constexpr std::int64_t output_version = 1;

enum class Format : std::uint8_t { Table, Csv, Json };
constexpr auto names_of(Format /*unused*/) { return name_list("table", "csv", "json"); }

/// How much of a result the terminal shows: what bears on it, or all that `--verbose` asks for.
enum class Detail : std::uint8_t { Brief, Verbose };

struct Field;
using Row = std::vector<Field>;

/// A named value of a result. A `Row` inside is one object in JSON, and one cell of `a=1,b=2` in CSV.
struct Field {
  std::string name;
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Row> value;
};

/// A field that holds a count: an integer, unless it is too large for 64 bits.
Field count_field(std::string name, double count);

using RowSink = std::function<void(const Row&)>;

/// A command's result, ready for any format.
struct Report {
  struct List {
    std::string name;
    std::vector<Row> rows;
    /// Generators of further rows, too many to hold in memory. Each row is made as it is written.
    std::vector<std::function<void(const RowSink&)>> sources;

    void for_each(const RowSink& take) const;
  };

  /// What kind of result it is, such as "sweep".
  std::string kind;
  Row fields;
  std::vector<List> lists;
  /// CSV shows the rows of the first this many lists or, if 0, a single row of `fields`.
  std::size_t csv_lists = 0;
  /// Extra columns for that single row, which stand in for the lists.
  Row csv_fields;
  /// Preformatted CSV, for a table too long to build as rows.
  std::string csv;
  /// The human-readable form, for `Format::Table`.
  std::string text;
  /// Takes the place of `text` under `Detail::Verbose`, unless it is empty.
  std::string verbose_text;
  /// The last lines on a terminal, after the notes, such as the files that were written.
  std::string closing;
  /// Whether `text` is a file's content.
  bool is_file = false;
  /// Assumptions and limits. CSV and files have no place for them.
  std::vector<std::string> notes;
  /// Those of `notes` that would hold of any such result, and so are left out under `Detail::Brief`.
  std::set<std::string> general_notes;
  /// Keeps alive the data that the lists' `sources` point into.
  std::shared_ptr<const void> owner;

  void add_general_note(const std::string& note);
  /// Each note once, in order.
  std::vector<std::string> notes_for(Detail detail) const;
};

/// A result that is the content of a file.
Report file_report(std::string kind, const std::string& text);

/// The rows that the CSV format shows.
std::vector<Row> main_rows(const Report& report);

/// Adds a row's values to a CSV text, as one line.
void add_csv_line(const Row& row, std::string& text);

/// JSON and CSV are the same at any detail.
void write(const Report& report, Format format, std::ostream& out, Detail detail = Detail::Verbose);
std::string render(const Report& report, Format format);

/// Whether this text is a report of that kind, rendered as JSON.
bool is_json_report(std::string_view text, std::string_view kind);

}  // namespace tcosim::app
