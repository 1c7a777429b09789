#include "tcosim/study/store/stored_study.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/study/store/checksums.hpp"
#include "tcosim/study/store/schema.hpp"
#include "tcosim/support/config/setting.hpp"

namespace tcosim::study {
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

[[noreturn]] void refuse_as_empty(const std::filesystem::path& store) {
  throw InputError({store.string()}, "no sweep is stored here",
                   "run `tcosim sweep STUDY --out DIR` first; after shards, that merges them");
}

std::filesystem::path existing(const std::filesystem::path& store) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(store, ignored)) refuse_as_empty(store);
  return store;
}

}  // namespace

StoredStudy::StoredStudy(const std::filesystem::path& store)
    : path_(store), database_(existing(store), Database::Access::Write) {
  if (!is_store(database_, store)) refuse_as_empty(store);
  database_.run("BEGIN");
  id_ = latest_study(database_);
  if (id_ == 0) refuse_as_empty(store);
  if (!matches_checksums(database_, id_))
    throw InputError({store.string()}, "the stored results are damaged, or were changed by another program",
                     "run the sweep again, which works them out anew");
}

PageRecord StoredStudy::page() const {
  auto page = database_.prepare("SELECT title, text, data FROM pages WHERE study = ?");
  if (page.with(id_).next()) return {page.bytes(0), page.bytes(1), page.bytes(2)};
  auto study = database_.prepare(
      "SELECT name, path, (SELECT count(*) FROM results WHERE study = id) FROM studies WHERE id = ?");
  study.with(id_).next();
  throw InputError(
      {path_.string()},
      fmt::format("the sweep of '{}' has not ended; {} designs are stored so far", study.bytes(0),
                  with_commas(study.integer(2))),
      fmt::format("wait for it, or go on with `tcosim sweep {} --out {}`, which writes the report",
                  shell_word(study.bytes(1)), shell_word(path_.parent_path().string())));
}

StoredDesign StoredStudy::design(const std::string& design, const std::string& variant) const {
  const std::optional<std::int64_t> rank = plain_count(design, 0, std::int64_t{1} << 60);
  if (rank == 0) throw InputError({}, "ranks count from 1");
  auto row = database_.prepare(fmt::format(
      "SELECT design, chip, changes, is_complete FROM results JOIN families USING (study, family) "
      "JOIN studies ON id = study WHERE study = ? AND {}",
      rank ? "variant = ? AND cause IS NULL ORDER BY perf_per_tco DESC, family, variation LIMIT 1 OFFSET ?"
           : "design = ?3 ORDER BY variant != ?2"));
  const std::int64_t chosen = chosen_variant(database_, id_, variant, rank.has_value());
  if (!(rank ? row.with(id_, chosen, *rank - 1) : row.with(id_, chosen, design)).next())
    throw InputError({path_.string()},
                     rank ? fmt::format("no design has the rank {}", *rank)
                          : fmt::format("no design is called '{}'", design),
                     "give a rank, or a 'design' of ranking.csv");
  return {row.bytes(0), row.bytes(1), row.bytes(2), row.integer(3) != 0};
}

bool StoredStudy::has_design(const std::function<bool(const StoredDesign&)>& test) const {
  auto row =
      database_.prepare("SELECT design, chip, changes FROM results JOIN families USING (study, family)");
  while (row.next())
    if (test({row.bytes(0), row.bytes(1), row.bytes(2)})) return true;
  return false;
}

}  // namespace tcosim::study
