#include "tcosim/cli/result_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "tcosim/base/diagnostic.hpp"
#include "tcosim/cli/output_file.hpp"

namespace tcosim {
namespace {

constexpr std::string_view json_name = "ranking.json";
constexpr std::string_view csv_name = "ranking.csv";

}  // namespace

void prepare_result_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError({folder.string()}, "results cannot go here: " + error.message(),
                     "give --out another folder");
  if (is_json_report(opening_of(folder / json_name), "sweep")) return;
  for (const std::string_view name : {json_name, csv_name})
    if (std::filesystem::exists(folder / name))
      throw InputError({(folder / name).string()}, "this is not a sweep's result, and would be overwritten",
                       "move it, or give --out another folder");
}

void write_results(const std::filesystem::path& folder, const Report& report) {
  replace_file(folder / json_name, render(report, Format::Json));
  replace_file(folder / csv_name, render(report, Format::Csv));
}

}  // namespace tcosim
