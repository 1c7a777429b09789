#include "tcosim/store/stored_design.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/base/setting.hpp"
#include "tcosim/store/schema.hpp"

namespace tcosim {
namespace {

std::int64_t chosen_variant(const Database& database, std::int64_t study, const std::string& name,
                            bool matters) {
  std::vector<std::string> labels;
  auto rows = database.prepare("SELECT label FROM variants WHERE study = ? ORDER BY variant");
  for (rows.with(study); rows.next();) labels.push_back(rows.bytes(0));
  const std::string help = labels.size() == 1
                               ? "leave --variant out"
                               : fmt::format("give --variant a number from 1 to {}, or a label such as '{}'",
                                             labels.size(), labels[0]);
  if (name.empty() && matters && labels.size() > 1)
    throw InputError(
        {}, fmt::format("the study has {} variants, and each has ranks of its own", labels.size()), help);
  if (name.empty()) return 0;
  if (const auto number = plain_count(name, 1, std::ssize(labels))) return *number - 1;
  const auto found = std::ranges::find(labels, name);
  if (found == labels.end())
    throw InputError({"--variant"}, fmt::format("the study has no variant '{}'", name), help);
  return found - labels.begin();
}

}  // namespace

StoredDesign find_stored_design(const std::filesystem::path& store, const std::string& design,
                                const std::string& variant) {
  const Location where{store.string()};
  const auto refuse = [&] {
    throw InputError(where, "no sweep is stored here",
                     "run `tcosim sweep STUDY --out DIR` first, with no --shard");
  };
  if (!std::filesystem::is_regular_file(store)) refuse();
  const Database database(store, Database::Access::Write);
  const std::int64_t study =
      is_store(database, store) ? database.integer("SELECT id FROM studies ORDER BY last_run DESC") : 0;
  if (study == 0) refuse();

  const std::optional<std::int64_t> rank = plain_count(design, 0, std::int64_t{1} << 60);
  if (rank == 0) throw InputError({}, "ranks count from 1");
  auto row = database.prepare(fmt::format(
      "SELECT design, chip, changes, is_complete FROM results JOIN families USING (study, family) "
      "JOIN studies ON id = study WHERE study = ? AND {}",
      rank ? "variant = ? AND cause IS NULL ORDER BY perf_per_tco DESC, family, variation LIMIT 1 OFFSET ?"
           : "design = ?3 ORDER BY variant != ?2"));
  const std::int64_t chosen = chosen_variant(database, study, variant, rank.has_value());
  if (!(rank ? row.with(study, chosen, *rank - 1) : row.with(study, chosen, design)).next())
    throw InputError(where,
                     rank ? fmt::format("no design has the rank {}", *rank)
                          : fmt::format("no design is called '{}'", design),
                     "give a rank, or a 'design' of ranking.csv");
  return {row.bytes(0), row.bytes(1), row.bytes(2), row.integer(3) != 0};
}

}  // namespace tcosim
