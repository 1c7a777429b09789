#include "tcosim/cli/result_folder.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/format.h>

#include "tcosim/base/diagnostic.hpp"
#include "tcosim/cli/output_file.hpp"

namespace tcosim {
namespace {

constexpr std::string_view json_name = "ranking.json";
constexpr std::string_view csv_name = "ranking.csv";
constexpr auto csv_marks =
    std::to_array<std::string_view>({"design,perf,perf_unit,", "design,cause,reason",
                                     "variant,design,perf,perf_unit,", "variant,design,cause,reason"});
constexpr std::string_view state_mark = "tcosim shard 1:";

}  // namespace

void ResultFolder::prepare() const {
  make_folder(path_);
  const auto is_own = [&](std::string_view name) {
    const std::string opening = opening_of(path_ / name);
    return name == json_name ? is_json_report(opening, "sweep")
                             : std::ranges::any_of(csv_marks, [&](std::string_view mark) {
                                 return opening.starts_with(mark);
                               });
  };
  for (const std::string_view name : {json_name, csv_name})
    if (std::filesystem::exists(path_ / name) && !is_own(name))
      throw InputError({(path_ / name).string()}, "this is not a sweep's result, and would be overwritten",
                       "move it, or give --out another folder");
}

void ResultFolder::write_results(const Report& report) const {
  replace_file(path_ / json_name, [&](std::ostream& file) { write(report, Format::Json, file); });
  replace_file(path_ / csv_name, [&](std::ostream& file) { write(report, Format::Csv, file); });
}

std::string ResultFolder::shard_name(std::string_view number, std::size_t count, std::string_view extension) {
  return fmt::format("shard-{}-of-{}{}", number, count, extension);
}

std::filesystem::path ResultFolder::file_of(Shard shard, std::string_view extension) const {
  return path_ / shard_name(std::to_string(shard.number), shard.count, extension);
}

std::vector<std::filesystem::path> ResultFolder::shard_stores() const {
  std::vector<std::filesystem::path> stores;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(path_))
    if (file.filename().string().starts_with("shard-") && file.extension() == ".sqlite")
      stores.push_back(file);
  std::ranges::sort(stores);
  return stores;
}

void ResultFolder::write_state(Shard shard, const ShardState& state) const {
  const std::filesystem::path file = file_of(shard, ".progress");
  check_replaceable(file, state_mark, "--out");
  replace_file(file, fmt::format("{} {} {} {}\n", state_mark, state.done, state.total,
                                 state.has_ended ? "ended" : "running"));
}

ResultFolder::ShardState ResultFolder::state_of(Shard shard) const {
  const std::string text = opening_of(file_of(shard, ".progress"));
  ShardState state;
  std::string word;
  if (text.starts_with(state_mark))
    std::istringstream(text.substr(state_mark.size())) >> state.done >> state.total >> word;
  state.has_ended = word == "ended";
  return state;
}

}  // namespace tcosim
