#include "tcosim/app/cli/commands.hpp"

#include <fmt/format.h>

#include "tcosim/app/cli/engine_flags.hpp"
#include "tcosim/app/cli/subject.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/expr/lexer.hpp"
#include "tcosim/kernel/lowered/text.hpp"
#include "tcosim/kernel/lowered/verify.hpp"
#include "tcosim/kernel/lowered/verify_target.hpp"
#include "tcosim/kernel/triton/import.hpp"

namespace tcosim {
namespace {

ChipDescription chosen_chip(const Options& options) {
  return load_chip({options.chip, {"--chip"}}).with(parse_assignments(options.set, "--set"));
}

bool is_lowered(const SourceFile& file) { return !is_triton_ir(file) && Lexer(file).at("program"); }

ElementType chosen_dtype(const Options& options) {
  if (options.dtype.empty()) return Structure{}.dtype;
  return static_cast<ElementType>(
      parse_choice(flag_setting("dtype", options.dtype), all_names<ElementType>()));
}

/// `--arg`, and the sizes that `--grid` stands for.
Settings chosen_arguments(const Options& options, const SourceFile& file) {
  Settings arguments = parse_assignments(options.arg, "--arg");
  if (options.grid.empty()) return arguments;
  const Location flag{"--grid"};
  if (!is_triton_ir(file))
    throw InputError(flag, "only Triton's IR leaves its grid to the caller", "leave the flag out");
  const std::vector<std::string> counts = split(options.grid, ',');
  if (counts.size() > 3) throw InputError(flag, "a grid has at most three axes", "write X, X,Y or X,Y,Z");
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    arguments.push_back({fmt::format("grid_{}", "xyz"[axis]), counts[axis], flag, flag});
    parse_count(arguments.back(), 1, size_limit);
  }
  refuse_repeats(arguments);
  return arguments;
}

/// Importing takes the arguments that are not sizes.
Program chosen_program(const Options& options, const SourceFile& file, const Chip& chip,
                       const Routine* compiler, Settings& arguments) {
  if (is_triton_ir(file)) {
    if (!options.dtype.empty())
      throw InputError({"--dtype"}, "Triton's IR has its types already", "leave the flag out");
    return lower_with(compiler, import_triton(file, arguments), chip, {});
  }
  if (is_lowered(file)) {
    if (!options.dtype.empty())
      throw InputError({"--dtype"}, "a lowered program has its types already", "leave the flag out");
    if (!options.software.empty())
      throw InputError({"--software"}, "a lowered program is compiled already", "leave the flag out");
    Program program = parse_program(file);
    verify_target(program, chip);
    return program;
  }
  return lower_with(compiler, parse_kernel(file), chip, {chosen_dtype(options)});
}

Report inspect_model(const std::string& name, Settings settings) {
  const Setting* given = find_setting(settings, "context");
  const std::int64_t context = given == nullptr ? 0 : parse_count(*given, 1, context_limit);
  std::erase_if(settings, [](const Setting& setting) { return setting.path == "context"; });
  settings.push_back({"model", name});
  return inspect_report(load_job(settings, {}), context);
}

Report inspect_kernel(const SourceFile& file, Settings arguments) {
  const bool is_imported = is_triton_ir(file);
  if (is_lowered(file)) {
    const Program program = parse_program(file);
    return inspect_report(program.signature, print_program(program));
  }
  const Kernel kernel = is_imported ? import_triton(file, arguments) : parse_kernel(file);
  return inspect_report(kernel.signature, print_kernel(kernel));
}

}  // namespace

Setting flag_setting(const std::string& name, const std::string& value) {
  const Location where{"--" + name};
  return {name, value, where, where};
}

Settings chosen_workload(const Options& options) {
  Settings settings = parse_assignments(options.arg, "--arg");
  settings.push_back(flag_setting("model", options.model));
  for (const auto& [name, value] : {std::pair{"task", options.task},
                                    {"chips", options.chips},
                                    {"dtype", options.dtype},
                                    {"software", options.software}})
    if (!value.empty()) settings.push_back(flag_setting(name, value));
  refuse_repeats(settings);
  return settings;
}

Format chosen_format(const Options& options, Format usual) {
  if (options.format.empty()) return usual;
  return static_cast<Format>(parse_choice(flag_setting("format", options.format), all_names<Format>()));
}

Answer run_command(const Options& options, const Console& console) {
  const bool is_detailed = wants_detail(options);
  const ChipDescription chip = chosen_chip(options);
  const Job job = load_job(chosen_workload(options), {});
  const KernelLibrary library;
  Deployment deployment = deploy(job, chip, library);
  if (!is_detailed) return {run_report(job, deployment)};
  const Reruns reruns = rerun_operators(deployment, simulation_progress(console));
  return {run_report(job, deployment, &reruns)};
}

Answer kernel_command(const Options& options, const Console& console) {
  const bool is_detailed = wants_detail(options);
  if (!options.emit.empty()) parse_choice(flag_setting("emit", options.emit), {"lowered"});
  const ChipDescription chip = chosen_chip(options);
  const Silicon silicon(chip);
  const Machine& machine = silicon.machine;
  const SourceFile file = open_source(Shelf::Kernel, {options.subject});
  Settings arguments = chosen_arguments(options, file);
  const Settings pins = parse_assignments(options.schedule, "--schedule");
  Engine engine;
  const auto answer = [&](const Plan& plan, const std::string& operation) -> Answer {
    if (!options.emit.empty()) {
      const std::string listing =
          print_program(plan.back().executable->program(), plan.back().mapping.symbols);
      return {file_report("lowered", listing)};
    }
    const std::optional<WorkKind> work =
        plan.back().is_from_library() ? work_kind_of(operation) : std::nullopt;
    Sustained run = run_sustained(plan, machine, engine);
    const SimulatedPlan simulated =
        is_detailed ? simulate_plan(options, console, plan, machine, run) : SimulatedPlan{};
    Report report = kernel_report(plan, run, silicon, trust_in(chip, work, chosen_dtype(options)));
    report.fields.push_back({"engine", std::string(is_detailed ? "detailed" : "fast")});
    if (is_detailed) add_simulation(plan, simulated, report);
    std::ranges::copy(chip.assumptions, std::back_inserter(report.notes));
    const auto is_grid = [](const Setting& setting) { return setting.path.starts_with("grid_"); };
    if (is_triton_ir(file) && std::ranges::none_of(arguments, is_grid))
      report.notes.emplace_back("no --grid is given, so one program runs");
    return {report};
  };

  const Software software =
      options.software.empty() ? Software{} : load_software({options.software, {"--software"}});
  if (in_catalogue(Shelf::Kernel, options.subject)) {
    const std::string operation = std::filesystem::path(file.name).stem().string();
    const KernelLibrary library;
    Backend backend(library, machine, &software);
    return answer(backend.plan(operation, arguments, {chosen_dtype(options)}, pins, engine), operation);
  }
  const Routine* compiler = options.software.empty() || is_lowered(file)
                                ? nullptr
                                : compiler_of(software, machine.chip, chosen_dtype(options), {"--software"});
  const Executable executable(chosen_program(options, file, machine.chip, compiler, arguments));
  const SymbolValues given = executable.program().signature.bind(arguments, pins);
  return answer({{&executable, find_mapping(executable, machine, given, engine), compiler}}, "");
}

Answer cost_command(const Options& options, const Console& /*console*/) {
  const ChipDescription chip = chosen_chip(options);
  const Datacenter datacenter = options.datacenter.empty()
                                    ? make_datacenter()
                                    : load_datacenter({options.datacenter, {"--datacenter"}});
  check_ownable(chip, datacenter);
  Report report = cost_report(chip, datacenter);
  std::ranges::copy(chip.assumptions, std::back_inserter(report.notes));
  return {report};
}

Answer inspect_command(const Options& options, const Console& /*console*/) {
  const auto [shelf, file] = identify(options.subject);
  if (shelf != Shelf::Model && !is_triton_ir(file) && !options.arg.empty())
    throw InputError({"--arg"},
                     fmt::format("this is a {}, and only a model takes sizes here", name_of(shelf)));
  if (shelf != Shelf::Chip && !options.set.empty())
    throw InputError({"--set"}, fmt::format("this is a {}, and only a chip can be changed", name_of(shelf)));
  switch (shelf) {
    case Shelf::Model: return {inspect_model(options.subject, parse_assignments(options.arg, "--arg"))};
    case Shelf::Chip: return {inspect_report(parse_chip(file).with(parse_assignments(options.set, "--set")))};
    case Shelf::Kernel: return {inspect_kernel(file, parse_assignments(options.arg, "--arg"))};
    case Shelf::Study: return {inspect_report(parse_survey(file))};
    case Shelf::Software: return {inspect_report(parse_software(file))};
    default: return {inspect_report(shelf, file)};
  }
}

Answer list_command(const Options& options, const Console& /*console*/) {
  if (options.subject.empty()) return {catalogue_report({})};
  std::vector<std::string> kinds;
  for (const Shelf shelf : values_of<Shelf>()) {
    const std::string& kind = kinds.emplace_back(name_of(shelf));
    if (options.subject == kind + "s") return {catalogue_report(shelf)};
  }
  return {catalogue_report(values_of<Shelf>()[parse_choice({"kind", options.subject}, kinds)])};
}

}  // namespace tcosim
