#include "tcosim/app/cli/cli.hpp"

#include <algorithm>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/cli/completion.hpp"
#include "tcosim/app/cli/examples.hpp"
#include "tcosim/app/cli/heartbeat.hpp"
#include "tcosim/support/base/control_characters.hpp"
#include "tcosim/support/config/setting.hpp"

namespace tcosim::app {
namespace {

using Command = std::function<CommandResult(const Options&, const Console&)>;

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "tcosim " TCOSIM_VERSION);
    app_.require_subcommand(1);
    app_.footer(examples_of(""));
    CLI::App* init = add("init", "Write a commented study or chip to start from", init_command);
    init->add_option("kind", options_.subject, "study, chip, simt-chip or sram-chip; by default, study");
    init->add_option("--out", options_.out, "A new file; by default, KIND.yaml")->type_name("FILE.yaml");
    add_study_commands();
    add_chip_commands();
    add_table_commands();
    add_lookup_commands();
    for (const char* writer :
         {"init", "sweep", "curve", "whatif", "report", "export", "kernel", "validate", "calibrate"})
      app_.get_subcommand(writer)->add_flag("--force", options_.force,
                                            "Overwrite a file even if it is your own, or you have edited it");
  }

  ExitStatus run(std::vector<std::string> words, const Console& console) {
    if (words.empty()) {
      console.err << app_.help();
      return BadInput;
    }
    check_words(words);
    options_.words = words;
    const auto rest = std::ranges::find(words, "--");
    if (rest != words.end() && std::any_of(words.begin(), rest, [](const std::string& word) {
          return word.starts_with("--slurm");
        })) {
      options_.sbatch.assign(rest + 1, words.end());
      words.erase(rest, words.end());
    }
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::Success& request) {
      app_.exit(request, console.out, console.err);
      return Done;
    } catch (const CLI::ParseError& error) {
      throw InputError({}, error.what(), "add --help to see the flags");
    }
    // Reject a mistyped format before the work starts.
    chosen_format(options_, Format::Table);
    const CommandResult answer = command_(options_, console);
    const Format format = chosen_format(options_, answer.usual_format);
    const Detail detail = options_.verbose ? Detail::Verbose : Detail::Brief;
    if (format == Format::Csv && console.out_is_terminal) {
      console.out << without_controls(render(answer.report, format), TextUse::Lines);
    } else {
      write(answer.report, format, console.out, detail);
    }
    console.out.flush();
    if (format == Format::Csv || (format == Format::Table && answer.report.is_file))
      for (const std::string& note : answer.report.notes_for(detail))
        console.err << "note: " << printable(note) << '\n';
    if (!console.out) throw std::runtime_error("the result could not be written");
    return answer.status;
  }

 private:
  void add_study_commands() {
    CLI::App* sweep =
        add("sweep", "Rank designs by performance per total cost of ownership (perf/TCO)", sweep_command);
    sweep->add_option("study", options_.subject, "A study's YAML file or name; by default, the built-in one");
    sweep
        ->add_option("--out", options_.out,
                     "Write report.html, ranking.csv and ranking.json here. A rerun resumes from it")
        ->type_name("DIR");
    add_jobs(sweep);
    CLI::Option* shard =
        sweep->add_option("--shard", options_.shard, "Only evaluate and store part I of N")->type_name("I/N");
    sweep
        ->add_option("--slurm", options_.slurm,
                     "Run N shards on Slurm, then rank. What follows `--` goes to sbatch")
        ->type_name("N")
        ->excludes(shard);

    CLI::App* curve =
        add("curve", "Show the leading designs' cost at each speed for the user, in tokens/s", curve_command);
    curve->add_option("study", options_.subject, "A study's YAML file or name; by default, the built-in one");
    curve->add_option("--speeds", options_.speeds, "Tokens/s for each user; by default, eight from 10 to 200")
        ->type_name("A,B,...");
    curve->add_option("--plot", options_.plot, "Also draw the curves")->type_name("FILE.svg");
    add_jobs(curve);

    CLI::App* what_if =
        add("whatif", "Show what a change would buy, and why; with none, try more and less of each resource",
            what_if_command);
    what_if->add_option("--chip", options_.chip, "The chip before the change, by name or YAML file")
        ->required();
    add_list(what_if, "--set", options_.set,
             "Change a key of the chip, or one that starts with workload. or datacenter.");
    what_if->add_option("--versus", options_.versus, "A second chip to compare; any --set changes this side");
    add_workload(what_if);
    what_if->add_option("--datacenter", options_.datacenter, "A datacenter's name or YAML file");
    what_if->add_option("--out", options_.out, "Also write DIR/report.html, or a file that ends in .html")
        ->type_name("DIR");
    add_jobs(what_if);

    CLI::App* report = add("report", "Write a stored sweep as DIR/report.html", report_command);
    report->add_option("folder", options_.subject, "The sweep's --out")->required();
    report->add_option("--out", options_.out, "Write it here instead")->type_name("FILE.html");

    CLI::App* exporter = add("export", "Print a design of a stored sweep as a chip's file", export_command);
    exporter->add_option("folder", options_.subject, "The sweep's --out")->required();
    exporter->add_option("design", options_.design, "Its rank or its label; by default, the winner");
    exporter->add_option("--variant", options_.variant,
                         "The number or label of the variant whose rank is meant");
    exporter->add_option("--out", options_.out, "Write the chip here, instead of printing it")
        ->type_name("FILE.yaml");
  }

  void add_chip_commands() {
    CLI::App* run = add("run", "Show how one workload runs, operator by operator", run_command);
    add_chip(run)->required();
    add_workload(run);
    add_engine(run);

    CLI::App* kernel = add("kernel", "Show how one kernel runs", kernel_command);
    kernel->add_option("kernel", options_.subject, "A kernel's name, or a .tile, .ttir or .lowered file")
        ->required();
    add_chip(kernel)->required();
    kernel->add_option("--dtype", options_.dtype, "The element type; by default, bf16");
    add_list(kernel, "--arg", options_.arg, "Sizes, such as m=4096,n=4096,k=1024");
    kernel->add_option("--grid", options_.grid, "For Triton's IR: the programs along each axis")
        ->type_name("X[,Y[,Z]]");
    add_list(kernel, "--schedule", options_.schedule,
             "Knobs to pin, such as tile_m=128,stages=4; the rest are searched");
    kernel->add_option("--software", options_.software,
                       "Time this library's kernel, such as cublas's, in place of the best schedule");
    kernel
        ->add_option("--max-registers", options_.max_registers,
                     "Cap each thread's registers, as Triton's maxnreg does")
        ->type_name("N");
    add_engine(kernel);
    kernel->add_option("--trace", options_.trace, "Write the detailed engine's timeline, for Perfetto")
        ->type_name("FILE.json");
    kernel
        ->add_option("--shuffles", options_.shuffles,
                     "Rerun the detailed engine N times, with thread blocks in random orders")
        ->type_name("N");
    kernel->add_option("--seed", options_.seed, "The seed of --shuffles; by default, 1")->type_name("N");
    kernel->add_option("--emit", options_.emit, "`lowered` prints the lowered program, and times nothing");

    CLI::App* cost = add("cost", "Show what one chip costs to own, line by line", cost_command);
    add_chip(cost)->required();
    cost->add_option("--datacenter", options_.datacenter, "A datacenter's name or YAML file");
  }

  void add_table_commands() {
    CLI::App* predict = add("predict", "Add a predicted time to each row of a table of kernels or of serving",
                            predict_command);
    predict->add_option("table", options_.subject, "A CSV file, or a result of `vllm bench serve`")
        ->required();
    add_columns(predict);
    add_engine(predict);
    CLI::App* validate = add("validate", "Compare predictions with measured times", validate_command);
    add_tables(validate);
    add_engine(validate);
    validate->add_option("--chip", options_.chip,
                         "Score only this chip, on rows that name it or a chip that it is based on");
    validate->add_option("--plot", options_.plot, "Also draw predicted against measured times")
        ->type_name("FILE.svg");

    CLI::App* calibrate =
        add("calibrate", "Fit a chip's constants to measured kernels, or an engine's to measured serving",
            calibrate_command);
    add_tables(calibrate);
    CLI::Option* in_place = calibrate->add_flag(
        "--in-place", options_.in_place,
        "Instead refit every value marked `fitted` in your own files, and rewrite it there");
    calibrate
        ->add_flag("--catalogue", options_.with_catalogue,
                   "In the root of tcosim's sources: also refit and rewrite the files under models/")
        ->needs(in_place);
    calibrate->add_option("--chip", options_.chip, "The chip to start from, by name or YAML file")
        ->excludes(in_place);
    calibrate
        ->add_option("--out", options_.out, "Write the fitted chip or software here, instead of printing it")
        ->type_name("FILE.yaml")
        ->excludes(in_place);
  }

  void add_lookup_commands() {
    CLI::App* inspect =
        add("inspect", "Show how a chip, model or other file is read, and the sources of its figures",
            inspect_command);
    inspect->add_option("subject", options_.subject, "Anything that `list` shows, or a file of such a kind")
        ->required();
    add_list(inspect, "--arg", options_.arg,
             "For a model: context=N, batch=N, or its named axes. For Triton's IR: trip counts");
    add_list(inspect, "--set", options_.set, "For a chip: change a key");

    add("list", "List the catalogue", list_command)
        ->add_option("kind", options_.subject, "Only this kind, such as chip or model");
    add("schema", "Print the JSON Schema of a kind of YAML file, for an editor", schema_command)
        ->add_option("kind", options_.subject, fmt::format("{}", fmt::join(schema_kinds(), ", ")));
    add("completion", "Print a script that completes commands, flags and names in bash or zsh",
        [this](const Options&, const Console&) -> CommandResult {
          return {file_report("completion", completion_script(commands()))};
        })
        ->add_option("shell", options_.subject, "bash or zsh; both get the same script")
        ->check(CLI::IsMember({"bash", "zsh"}));
  }

  CLI::App* add(const std::string& name, const std::string& purpose, const Command& command) {
    CLI::App* sub = app_.add_subcommand(name, purpose);
    sub->add_option("--format", options_.format, "table, csv or json");
    sub->add_flag("--verbose", options_.verbose,
                  "Also print the general caveats, and any further rows and columns");
    sub->footer(examples_of(name));
    sub->callback([this, command] { command_ = command; });
    return sub;
  }

  static void add_list(CLI::App* sub, const std::string& flag, std::vector<std::string>& values,
                       const std::string& purpose) {
    sub->add_option(flag, values, purpose)->allow_extra_args(false)->type_name("KEY=VALUE");
  }

  void add_workload(CLI::App* sub) {
    sub->add_option("--model", options_.model,
                    "A model's name, config.json, folder, or ONNX, CSV or YAML file")
        ->required();
    sub->add_option("--task", options_.task, "What to do with it: serve, infer or train");
    sub->add_option("--chips", options_.chips, "The number of chips; by default, the best is searched for")
        ->type_name("N");
    sub->add_option("--dtype", options_.dtype, "The element type; by default, the model's");
    sub->add_option("--software", options_.software,
                    "A serving engine or kernel library, such as vllm, by name or YAML file");
    add_list(sub, "--arg", options_.arg, "Keys of the workload, such as prompt_tokens=512,slo.tpot=50ms");
  }

  void add_jobs(CLI::App* sub) {
    sub->add_option("--jobs", options_.jobs, "Threads; by default, one for each core")
        ->check(CLI::Range(1, 1 << 16).description(""))
        ->type_name("N");
  }

  void add_engine(CLI::App* sub) {
    sub->add_option("--engine", options_.engine,
                    "fast (the default), or detailed: simulates every core and instruction");
  }

  void add_tables(CLI::App* sub) {
    sub->add_option("tables", options_.tables,
                    "CSV files with a column measured_us, measured_tpot_ms or measured_power_w, or results "
                    "of `vllm bench serve`")
        ->required();
    add_columns(sub);
  }

  void add_columns(CLI::App* sub) {
    add_list(sub, "--arg", options_.arg, "Columns to add to every row, such as chips=2,dtype=fp8");
  }

  CLI::Option* add_chip(CLI::App* sub) {
    CLI::Option* chip = sub->add_option("--chip", options_.chip, "A chip's name or YAML file");
    add_list(sub, "--set", options_.set, "Change a key of the chip, such as 'clock=1.2 GHz'");
    return chip;
  }

  std::vector<CommandWords> commands() const {
    std::vector<CommandWords> all;
    for (const CLI::App* sub : app_.get_subcommands({})) {
      all.push_back({sub->get_name()});
      for (const CLI::Option* option : sub->get_options())
        for (const std::string& name : option->get_lnames()) all.back().flags.push_back("--" + name);
    }
    return all;
  }

  /// CLI11 would refuse a mistyped command or flag too, but with no suggestion.
  void check_words(const std::vector<std::string>& words) const {
    if (words[0].starts_with('-')) return;
    std::vector<std::string> names;
    std::vector<std::string> known;
    for (const auto& [name, flags] : commands()) {
      names.push_back(name);
      if (name == words[0]) known = flags;
    }
    if (known.empty())
      throw InputError({}, fmt::format("unknown command '{}'", words[0]), suggest(words[0], names));
    for (const std::string& word : words) {
      const std::string flag = word.substr(0, word.find('='));
      if (flag == "--") break;
      if (flag.starts_with("--") && std::ranges::count(known, flag) == 0)
        throw InputError({}, fmt::format("'{}' has no flag {}", words[0], flag), suggest(flag, known));
    }
  }

  CLI::App app_{"Which accelerator design does your work for the least money, and why?", "tcosim"};
  Options options_;
  Command command_;
};

}  // namespace

int run_cli(std::vector<std::string> words, const Console& console) {
  try {
    if (!console.err_is_terminal) return Parser().run(std::move(words), console);
    const Heartbeat heartbeat(console);
    return Parser().run(std::move(words), heartbeat.console());
  } catch (const InputError& error) {
    console.err << error.what() << '\n';
    return BadInput;
  } catch (const InfeasibleError& infeasible) {
    console.err << "infeasible: " << printable(infeasible.what()) << '\n';
    return DoesNotFit;
  } catch (const std::exception& failure) {
    console.err << "error: " << printable(failure.what()) << '\n';
    return Failed;
  }
}

}  // namespace tcosim::app
