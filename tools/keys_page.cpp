// Prints docs/keys.md from the declarations that also parse the files.

#include <fmt/format.h>

#include "tcosim/study/calibration/setup.hpp"
#include "tcosim/study/definition/study.hpp"
#include "tcosim/workload/job/workload.hpp"

namespace tcosim {
namespace {

std::string default_of(const Key& key) {
  if (key.is_required) return "required";

  return key.value();
}

template <class Object>
void print_section(std::string_view title, Keys (*declare)(Object&), const Object& defaults = {}) {
  Object object = defaults;
  fmt::print("\n## {}\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n", title);
  const Keys keys = declare(object);
  for (const Key& key : keys.all())
    fmt::print("| `{}` | {} | {} | {}{} |\n", key.path, key.accepts(), default_of(key),
               key.scope.empty() ? "" : fmt::format("*{} only.* ", key.scope),
               std::string(key.meaning) + (key.is_measured ? " †" : "") + (key.is_sampled ? " ±" : ""));
}

void print_page() {
  fmt::print(
      "# Keys\n\nEvery key of the YAML files; [files.md](files.md) explains the files themselves. A chip's "
      "keys also work in\n"
      "`--set`, `set:` and `vary:`, and a workload's in `--arg`. A † marks what `constants_from:` takes,\n"
      "and a ± what a study's `uncertainty` samples, if it has a range.\n\n"
      "This page is generated: `cmake --build --preset release --target keys-page`.\n");
  print_section("Chip", hardware::chip_keys);
  print_section("Workload", workload::workload_keys);
  print_section("Datacenter", study::datacenter_keys, study::make_datacenter());
  print_section("Demand of a study", study::demand_keys);
  print_section("Timeline of a study", study::project_timeline_keys);
  print_section("Uncertainty of a study", study::uncertainty_keys, {study::usual_samples});
  print_section("Constraints of a study", study::constraint_keys);
  print_section("Search of a study", study::search_keys);
  print_section("Process", hardware::process_keys);
  print_section("Memory", hardware::memory_keys);
  print_section("Technology", hardware::technology_keys);
  print_section("Set-up", study::setup_keys);
  print_section("Routine of a software", engine::routine_keys);
  print_section("Server of a software", engine::server_keys);
  print_section("Trainer of a software", engine::trainer_keys);
  print_section("Collective of a software", engine::collective_keys);
}

}  // namespace
}  // namespace tcosim

int main() try { tcosim::print_page(); } catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
