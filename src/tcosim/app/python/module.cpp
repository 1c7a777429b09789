// The bindings are in one file because pybind11 is slow to compile. `tcosim/_core.pyi` has the type stubs.

#include <sstream>
#include <tuple>
#include <variant>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "tcosim/api/internal.hpp"
#include "tcosim/api/problem.hpp"
#include "tcosim/app/files/folder_sweep.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/engine/fast/estimate.hpp"

namespace tcosim::api {
namespace {

namespace py = pybind11;
using namespace py::literals;

using WithoutGil = py::call_guard<py::gil_scoped_release>;
/// Knob values by name, or in the order of the knobs.
using AnySchedule = std::variant<Values, Schedule>;
using Schedules = py::array_t<std::int64_t, py::array::c_style>;

template <class Action>
auto without_gil(Action action) {
  const py::gil_scoped_release released;
  return action();
}

/// Accepts a catalogue name or any path-like object.
std::string path_of(const py::object& name) {
  return py::module_::import("os").attr("fsencode")(name).cast<std::string>();
}

/// Declares a class whose `__module__` is the package `tcosim`, not `_core`.
template <class Class>
py::class_<Class> public_class(py::module_& module, const char* name, const char* about) {
  py::class_<Class> made(module, name, about, py::is_final());
  made.attr("__module__") = "tcosim";
  return made;
}

void bind_inputs(py::module_& module) {
  public_class<Chip>(module, "Chip", "A chip, from the catalogue, a file or text.")
      .def_static(
          "load",
          [](const py::object& name, const std::map<std::string, py::object>& changes) {
            Chip::Changes texts;
            for (const auto& [key, value] : changes) texts[key] = py::str(value);
            return Chip::load(path_of(name), texts);
          },
          "name"_a, "changes"_a = py::dict())
      .def_static("parse", &Chip::parse, "text"_a, "file_name"_a = "chip.yaml")
      .def_property_readonly("name", &Chip::name)
      .def("__repr__", [](const Chip& chip) { return fmt::format("<tcosim.Chip {}>", chip.name()); });

  public_class<Kernel>(module, "Kernel", "A kernel in the blocked IR, or imported from Triton's.")
      .def_static(
          "load",
          [](const py::object& name, const Kernel::Arguments& arguments) {
            return Kernel::load(path_of(name), arguments);
          },
          "name"_a, "arguments"_a = py::dict())
      .def_static("parse", &Kernel::parse, "text"_a, "file_name"_a = "kernel.tile",
                  "arguments"_a = py::dict())
      .def_property_readonly("name", &Kernel::name)
      .def_property_readonly("sizes", &Kernel::sizes)
      .def_property_readonly("text", &Kernel::text)
      .def("__repr__", [](const Kernel& kernel) { return fmt::format("<tcosim.Kernel {}>", kernel.name()); });
}

std::string_view misfit_of(const Estimate& estimate) {
  switch (estimate.misfit) {
    case Misfit::None: return "";
    case Misfit::Scratchpad: return "scratchpad";
    case Misfit::Registers: return "registers";
    case Misfit::Warps: return "warps";
    case Misfit::Invalid: break;
  }
  return "invalid";
}

/// An estimate's attributes, which are also the columns of a batch.
template <class Visitor>
void for_each_field(Visitor visit) {
  visit("fits", [](const Estimate& estimate) { return estimate.fits(); });
  visit("misfit", [](const Estimate& estimate) { return misfit_of(estimate); });
  visit("seconds", [](const Estimate& estimate) { return estimate.seconds; });
  visit("joules", [](const Estimate& estimate) { return estimate.joules; });
  visit("bound", [](const Estimate& estimate) { return estimate.bound; });
  visit("scratchpad_bytes", [](const Estimate& estimate) { return estimate.scratchpad_bytes; });
  visit("register_bytes", [](const Estimate& estimate) { return estimate.register_bytes; });
  visit("spilled_bytes", [](const Estimate& estimate) { return estimate.spilled_bytes; });
}

/// An estimate's members in their order, as they are pickled.
using EstimateState = std::tuple<int, double, double, std::string, double, double, double>;

EstimateState state_of(const Estimate& estimate) {
  return {static_cast<int>(estimate.misfit),
          estimate.seconds,
          estimate.joules,
          std::string(estimate.bound),
          estimate.scratchpad_bytes,
          estimate.register_bytes,
          estimate.spilled_bytes};
}

Estimate estimate_from(const EstimateState& state) {
  const auto& [misfit, seconds, joules, bound, scratchpad_bytes, register_bytes, spilled_bytes] = state;
  // `Estimate::bound` does not own its text, so it must point into the table of bottleneck names.
  const auto lasting = [](const std::string& name) -> std::string_view {
    return name.empty() ? ""
                        : guarded([&] { return name_of(parse_enum<engine::Bottleneck>({"bound", name})); });
  };
  return {static_cast<Misfit>(misfit),
          seconds,
          joules,
          lasting(bound),
          scratchpad_bytes,
          register_bytes,
          spilled_bytes};
}

void bind_estimate(py::module_& module) {
  auto type = public_class<Estimate>(module, "Estimate", "What one call of a kernel takes.");
  for_each_field([&](const char* name, auto get) { type.def_property_readonly(name, get); });
  type.def(py::pickle(&state_of, &estimate_from));
  // Without `__reduce__`, pickle's protocols 0 and 1 abort the interpreter on a pybind11 class.
  type.def("__reduce__", [](const py::object& self) {
    return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"),
                          py::make_tuple(py::type::of(self)), self.attr("__getstate__")());
  });
  type.def("__repr__", [](const Estimate& estimate) {
    return estimate.fits() ? fmt::format("<tcosim.Estimate {:.2f} us, bound by {}>", estimate.seconds * 1e6,
                                         estimate.bound)
                           : fmt::format("<tcosim.Estimate does not fit: {}>", misfit_of(estimate));
  });
}

/// Returns a NumPy record array, with one field for each attribute of an estimate.
py::object records_of(const std::vector<Estimate>& estimates) {
  // Strings are stored at a fixed width, so that no Python object is made for each.
  using Word = std::array<char32_t, 16>;
  py::list names;
  py::list columns;
  for_each_field([&](const char* name, auto get) {
    using Value = decltype(get(Estimate{}));
    constexpr bool is_word = std::is_same_v<Value, std::string_view>;
    py::array column(is_word ? py::dtype(fmt::format("U{}", Word().size()))
                             : py::dtype::of<std::conditional_t<is_word, char, Value>>(),
                     std::vector{std::ssize(estimates)});
    auto* cell = static_cast<std::conditional_t<is_word, Word, Value>*>(column.mutable_data());
    for (const Estimate& estimate : estimates) {
      if constexpr (is_word) {
        std::ranges::copy(get(estimate).substr(0, Word().size()), (*cell++ = {}).begin());
      } else {
        *cell++ = get(estimate);
      }
    }
    names.append(name);
    columns.append(column);
  });
  return py::module_::import("numpy").attr("rec").attr("fromarrays")(columns, "names"_a = names);
}

py::object estimate_batch(const Problem& problem, const py::object& given) {
  const std::vector<std::string>& knobs = problem.knobs();
  const bool has_names = py::hasattr(given, "columns");
  for (const std::string& knob : knobs)
    if (has_names && !given.attr("columns").contains(knob))
      throw Error(
          fmt::format("the data frame has no column '{}'; it needs {}", knob, fmt::join(knobs, ", ")));
  const py::array array =
      py::module_::import("numpy").attr("asarray")(has_names ? given[py::cast(knobs)] : given);
  if (array.ndim() == 1 && array.size() == 0) return records_of({});
  const char kind = array.dtype().kind();
  if ((kind != 'i' && kind != 'u') || array.ndim() != 2 || array.shape(1) != std::ssize(knobs))
    throw Error(fmt::format("a batch needs rows of {} integers ({}), not {} of shape {}", knobs.size(),
                            fmt::join(knobs, ", "), std::string(py::str(array.dtype())),
                            std::string(py::str(array.attr("shape")))));
  const Schedules schedules = array.attr("astype")("int64", "order"_a = "C");
  const std::span values(schedules.data(), schedules.size());
  std::vector<Estimate> estimates(array.shape(0));
  without_gil([&] { problem.estimate(values, estimates); });
  return records_of(estimates);
}

Schedules legal(const Problem& problem, const Values& pins) {
  const std::vector<Schedule> found = without_gil([&] { return problem.legal(pins); });
  Schedules rows({found.size(), problem.knobs().size()});
  std::int64_t* next = rows.mutable_data();
  for (const Schedule& schedule : found) next = std::ranges::copy(schedule, next).out;
  return rows;
}

py::list best(const Problem& problem, std::int64_t count, const Values& pins) {
  if (count < 0) throw Error(fmt::format("cannot give {} schedules", count));
  py::list choices;
  for (const Choice& choice : without_gil([&] { return problem.best(count, pins); })) {
    py::dict knobs;
    for (std::size_t i = 0; i < choice.schedule.size(); ++i)
      knobs[py::str(problem.knobs()[i])] = choice.schedule[i];
    choices.append(py::make_tuple(knobs, choice.estimate));
  }
  return choices;
}

Schedule in_order(const Problem& problem, const AnySchedule& schedule) {
  const auto* named = std::get_if<Values>(&schedule);
  return named == nullptr ? std::get<Schedule>(schedule) : problem.schedule(*named);
}

void bind_problem(py::module_& module) {
  public_class<Problem>(module, "Problem", "A kernel with its sizes, lowered onto a chip.")
      .def(
          py::init([](const Chip& chip, const Kernel& kernel, const Values& sizes, const std::string& dtype,
                      const std::optional<py::object>& software, bool sustained, std::int64_t max_registers) {
            const Options options{.dtype = dtype,
                                  .sustained = sustained,
                                  .software = software ? path_of(*software) : "",
                                  .max_registers = max_registers};
            return without_gil([&] { return Problem(chip, kernel, sizes, options); });
          }),
          "chip"_a, "kernel"_a, "sizes"_a = py::dict(), py::kw_only(), "dtype"_a = Options().dtype,
          "software"_a = py::none(), "sustained"_a = false, "max_registers"_a = 0)
      .def("with_sizes", &Problem::with_sizes, "sizes"_a)
      .def_property_readonly("knobs", &Problem::knobs)
      .def(
          "estimate",
          [](const Problem& problem, const AnySchedule& schedule) {
            return problem.estimate(in_order(problem, schedule));
          },
          "schedule"_a, WithoutGil())
      .def("estimate_batch", &estimate_batch, "schedules"_a)
      .def(
          "why_not",
          [](const Problem& problem, const AnySchedule& schedule) {
            return problem.why_not(in_order(problem, schedule));
          },
          "schedule"_a, WithoutGil())
      .def("legal", &legal, "pins"_a = py::dict())
      .def("best", &best, "count"_a, "pins"_a = py::dict());
}

/// Returns a report as JSON, and a second JSON document whose `rows` are the report's CSV rows.
template <class Write>
std::pair<std::string, std::string> as_json(Write write) {
  const app::Report report = guarded(write);
  return {render(report, app::Format::Json),
          app::render({.lists = {{"rows", main_rows(report)}}}, app::Format::Json)};
}

void bind_commands(py::module_& module) {
  using Text = const std::string&;
  using Texts = const std::vector<std::string>&;
  module.def(
      "run",
      [](Text chip, Text model, Text task, Text chips, Text dtype, Text software, Text engine, Texts changes,
         Texts arguments) {
        return as_json([&] {
          const auto kind = engine.empty() ? study::EngineKind::Fast
                                           : parse_enum<study::EngineKind>(flag_setting("engine", engine));
          return app::run_report(
              *study::run_workload({chip, changes, model, task, chips, dtype, software, arguments}, kind)
                   .or_throw());
        });
      },
      WithoutGil());
  module.def(
      "cost",
      [](Text chip, Text datacenter, Texts changes) {
        return as_json(
            [&] { return app::cost_report(study::cost_sheet({chip, changes}, datacenter).or_throw()); });
      },
      WithoutGil());
  module.def(
      "sweep",
      [](Text name, Text out, int jobs, bool force) {
        return as_json([&] {
          std::ostringstream unread;
          const app::Console console{unread, unread};
          const app::OverwriteGuard guard(force, console);
          const app::FolderSweep sweep{name, out, jobs};
          return sweep.run(sweep.read_studies(guard), guard).report;
        });
      },
      WithoutGil());
}

}  // namespace
}  // namespace tcosim::api

PYBIND11_MODULE(_core, module) {
  using namespace tcosim::api;
  pybind11::register_local_exception<Error>(module, "Error").attr("__module__") = "tcosim";
  bind_inputs(module);
  bind_estimate(module);
  bind_problem(module);
  bind_commands(module);
}
