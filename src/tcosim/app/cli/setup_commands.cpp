// Commands that help a user start: `init` and `schema`.

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/files/overwrite_guard.hpp"
#include "tcosim/app/text/schemas.hpp"

namespace tcosim::app {

std::vector<std::string> starter_kinds() { return {"study", "chip", "simt-chip", "sram-chip"}; }

std::vector<std::string> schema_kinds() {
  std::vector<std::string> names;
  for (const CatalogueKind catalogue_kind : kinds_with_schemas()) names.emplace_back(name_of(catalogue_kind));
  return names;
}

CommandResult init_command(const Options& options, const Console& console) {
  const std::string kind =
      starter_kinds()[options.subject.empty() ? 0 : parse_choice({"kind", options.subject}, starter_kinds())];
  const std::string path = options.out.empty() ? kind + ".yaml" : options.out;
  std::error_code ignored;
  if (!options.force && std::filesystem::exists(std::filesystem::symlink_status(path, ignored)))
    throw InputError({path}, "this exists already", "give --out another name, or add --force");
  const std::string name = shell_word(std::filesystem::path(path).filename().string());
  const auto starter =
      std::ranges::find(embedded_files(), fmt::format("configs/starters/{}.yaml", kind), &EmbeddedFile::path);
  OverwriteGuard(options.force, console)
      .write({path, "--out"}, replace_all(starter->text, "THIS-FILE", printable(name)));
  const std::string next = fmt::format(
      fmt::runtime(kind == "study" ? "sweep {} --out results" : "cost --chip {}"), shell_word(path));
  return {{.kind = "init",
           .fields = {{"file", path}},
           .text = printable(fmt::format("Wrote {}. Edit it, and run: tcosim {}", path, next)) + "\n"}};
}

CommandResult schema_command(const Options& options, const Console& /*console*/) {
  if (options.subject.empty())
    throw InputError({}, "name a kind of file", fmt::format("one of {}", fmt::join(schema_kinds(), ", ")));
  return {schema_report(kinds_with_schemas()[parse_choice({"kind", options.subject}, schema_kinds())])};
}

}  // namespace tcosim::app
