#include "tcosim/app/cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/cli/engine_flags.hpp"
#include "tcosim/app/cli/subject.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/expr/lexer.hpp"
#include "tcosim/kernel/lowered/text.hpp"
#include "tcosim/kernel/lowered/verify.hpp"
#include "tcosim/kernel/lowered/verify_target.hpp"
#include "tcosim/kernel/triton/import.hpp"

namespace tcosim::app {
namespace {

bool is_lowered(const SourceFile& file) {
  return !kernel::is_triton_ir(file) && kernel::Lexer(file).at("program");
}

ElementType chosen_dtype(const Options& options) {
  if (options.dtype.empty()) return kernel::LoweringOptions{}.dtype;
  return parse_enum<ElementType>(flag_setting("dtype", options.dtype));
}

kernel::LoweringOptions chosen_lowering(const Options& options) {
  kernel::LoweringOptions lowering{chosen_dtype(options)};
  if (!options.max_registers.empty())
    lowering.max_registers =
        parse_count(flag_setting("max-registers", options.max_registers), 1, kernel::size_limit);
  return lowering;
}

/// `--arg`, and the sizes that `--grid` stands for.
Settings chosen_arguments(const Options& options, const SourceFile& file) {
  Settings arguments = parse_assignments(options.arg, "--arg");
  if (options.grid.empty()) return arguments;
  const Location flag{"--grid"};
  if (!kernel::is_triton_ir(file))
    throw InputError(flag, "only Triton's IR leaves its grid to the caller", "leave the flag out");
  const std::vector<std::string> counts = split(options.grid, ',');
  if (counts.size() > 3) throw InputError(flag, "a grid has at most three axes", "write X, X,Y or X,Y,Z");
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    arguments.push_back({fmt::format("grid_{}", "xyz"[axis]), counts[axis], flag, flag});
    parse_count(arguments.back(), 1, kernel::size_limit);
  }
  refuse_repeats(arguments);
  return arguments;
}

/// Importing Triton's IR consumes those `arguments` that are not sizes.
Feasible<kernel::Program> chosen_program(const Options& options, const SourceFile& file,
                                         const hardware::Architecture& chip, const engine::Routine* compiler,
                                         Settings& arguments) {
  if (kernel::is_triton_ir(file)) {
    if (!options.dtype.empty())
      throw InputError({"--dtype"}, "Triton's IR has its types already", "leave the flag out");
    return engine::lower_with(compiler, kernel::import_triton(file, arguments), chip,
                              chosen_lowering(options));
  }
  if (is_lowered(file)) {
    if (!options.dtype.empty())
      throw InputError({"--dtype"}, "a lowered program has its types already", "leave the flag out");
    if (!options.software.empty() || !options.max_registers.empty())
      throw InputError({options.software.empty() ? "--max-registers" : "--software"},
                       "a lowered program is compiled already", "leave the flag out");
    kernel::Program program = kernel::parse_program(file);
    if (auto missing = kernel::verify_target(program, chip)) return *missing;
    return program;
  }
  return engine::lower_with(compiler, kernel::parse_kernel(file), chip, chosen_lowering(options));
}

/// Says so if an imported kernel was timed without the lengths of the tables that it reads at loaded offsets.
void note_unknown_tables(const engine::ScheduledKernel& imported, Report& report) {
  const kernel::Signature& signature = imported.executable->program().signature;
  std::vector<std::string> unknown;
  for (const kernel::Tensor& tensor : signature.tensors)
    if (const kernel::SymbolId rows = signature.find_symbol(tensor.name + "_rows");
        tensor.is_input() && rows != kernel::no_symbol && imported.mapping.symbols[rows] == 0)
      unknown.push_back(signature.symbols[rows].name);
  if (!unknown.empty())
    report.notes.push_back(
        fmt::format("loaded offsets are taken never to repeat; if blocks share experts or pages, give the "
                    "tables' lengths: {}",
                    fmt::join(unknown, ", ")));
}

Report inspect_model(const std::string& name, Settings settings) {
  const Setting* given = find_setting(settings, "context");
  const std::int64_t context = given == nullptr ? 0 : parse_count(*given, 1, workload::context_limit);
  std::erase_if(settings, [](const Setting& setting) { return setting.path == "context"; });
  settings.push_back({"model", name});
  return inspect_report(workload::load_job(settings, {}), context);
}

Report inspect_kernel(const SourceFile& file, Settings arguments) {
  const bool is_imported = kernel::is_triton_ir(file);
  if (is_lowered(file)) {
    const kernel::Program program = kernel::parse_program(file);
    return inspect_report(program.signature, kernel::print_program(program));
  }
  const kernel::Kernel kernel =
      is_imported ? kernel::import_triton(file, arguments) : kernel::parse_kernel(file);
  return inspect_report(kernel.signature, kernel::print_kernel(kernel));
}

}  // namespace

study::TypedInputs typed_inputs(const Options& options) {
  return {options.chip,  options.set,   options.model,    options.task,
          options.chips, options.dtype, options.software, options.arg};
}

Format chosen_format(const Options& options, Format usual) {
  if (options.format.empty()) return usual;
  return parse_enum<Format>(flag_setting("format", options.format));
}

CommandResult run_command(const Options& options, const Console& console) {
  const study::EngineKind engine =
      wants_detail(options) ? study::EngineKind::Detailed : study::EngineKind::Fast;
  return {run_report(
      *study::run_workload(typed_inputs(options), engine, simulation_progress(console)).or_throw())};
}

CommandResult kernel_command(const Options& options, const Console& console) {
  const bool is_detailed = wants_detail(options);
  if (!options.emit.empty()) parse_choice(flag_setting("emit", options.emit), {"lowered"});
  const hardware::ChipDescription chip = typed_inputs(options).design();
  const hardware::Silicon silicon(chip);
  const hardware::Machine& machine = silicon.machine;
  const SourceFile file = open_source(CatalogueKind::Kernel, {options.subject});
  Settings arguments = chosen_arguments(options, file);
  const Settings pins = parse_assignments(options.schedule, "--schedule");
  engine::Engine engine;
  const auto answer = [&](const engine::KernelSequence& plan, const std::string& operation) -> CommandResult {
    if (!options.emit.empty()) {
      const std::string listing =
          kernel::print_program(plan.back().executable->program(), plan.back().mapping.symbols);
      return {file_report("lowered", listing)};
    }
    const std::optional<hardware::WorkKind> work =
        plan.back().is_from_library() ? hardware::work_kind_of(operation) : std::nullopt;
    engine::Sustained run = engine::run_sustained(plan, machine, engine).or_throw();
    const SimulatedPlan simulated =
        is_detailed ? simulate_plan(options, console, plan, machine, run) : SimulatedPlan{};
    Report report = kernel_report(plan, run, silicon, trust_in(chip, work, chosen_dtype(options)));
    report.fields.push_back({"engine", std::string(is_detailed ? "detailed" : "fast")});
    if (is_detailed) add_simulation(plan, simulated, report);
    std::ranges::copy(chip.assumptions, std::back_inserter(report.notes));
    const auto is_grid = [](const Setting& setting) { return setting.path.starts_with("grid_"); };
    if (kernel::is_triton_ir(file) && std::ranges::none_of(arguments, is_grid))
      report.notes.emplace_back("no --grid is given, so one program runs");
    if (kernel::is_triton_ir(file)) note_unknown_tables(plan.back(), report);
    return {report};
  };

  const engine::Software software = options.software.empty()
                                        ? engine::Software{}
                                        : engine::load_software({options.software, {"--software"}});
  if (in_catalogue(CatalogueKind::Kernel, options.subject)) {
    const std::string operation = std::filesystem::path(file.name).stem().string();
    const engine::Backend backend({&software, chip.chip});
    const std::vector<engine::Unscheduled> kernels =
        backend.resolve(machine.chip, operation, arguments, chosen_lowering(options), pins).or_throw();
    return answer(schedule(kernels, {}, machine, engine).or_throw(), operation);
  }
  const engine::Routine* compiler =
      options.software.empty() || is_lowered(file)
          ? nullptr
          : engine::compiler_of(software, chip.chip, chosen_dtype(options), {"--software"});
  const engine::Executable executable(
      chosen_program(options, file, machine.chip, compiler, arguments).or_throw());
  const kernel::SymbolValues given = executable.program().signature.bind(arguments, pins);
  return answer(
      {{&executable, engine::find_mapping(executable, machine, given, engine).or_throw(), compiler}}, "");
}

CommandResult cost_command(const Options& options, const Console& /*console*/) {
  return {cost_report(study::cost_sheet(typed_inputs(options), options.datacenter).or_throw())};
}

CommandResult inspect_command(const Options& options, const Console& /*console*/) {
  const auto [catalogue_kind, file] = identify(options.subject);
  if (catalogue_kind != CatalogueKind::Model && !kernel::is_triton_ir(file) && !options.arg.empty())
    throw InputError({"--arg"},
                     fmt::format("this is a {}, and only a model takes sizes here", name_of(catalogue_kind)));
  if (catalogue_kind != CatalogueKind::Chip && !options.set.empty())
    throw InputError({"--set"},
                     fmt::format("this is a {}, and only a chip can be changed", name_of(catalogue_kind)));
  switch (catalogue_kind) {
    case CatalogueKind::Model:
      return {inspect_model(options.subject, parse_assignments(options.arg, "--arg"))};
    case CatalogueKind::Chip:
      return {inspect_report(hardware::parse_chip(file).with(parse_assignments(options.set, "--set")))};
    case CatalogueKind::Kernel: return {inspect_kernel(file, parse_assignments(options.arg, "--arg"))};
    case CatalogueKind::Study: return {inspect_report(study::parse_study_set(file))};
    case CatalogueKind::Software: return {inspect_report(engine::parse_software(file))};
    default: return {inspect_report(catalogue_kind, file)};
  }
}

CommandResult list_command(const Options& options, const Console& /*console*/) {
  if (options.subject.empty()) return {catalogue_report({})};
  std::vector<std::string> kinds;
  for (const CatalogueKind catalogue_kind : values_of<CatalogueKind>()) {
    const std::string& kind = kinds.emplace_back(name_of(catalogue_kind));
    if (options.subject == kind + "s" || options.subject == kind.substr(0, kind.size() - 1) + "ies")
      return {catalogue_report(catalogue_kind)};
  }
  return {catalogue_report(values_of<CatalogueKind>()[parse_choice({"kind", options.subject}, kinds)])};
}

}  // namespace tcosim::app
