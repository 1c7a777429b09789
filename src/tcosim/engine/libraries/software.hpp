#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/engine/libraries/collective.hpp"
#include "tcosim/engine/libraries/rule.hpp"
#include "tcosim/engine/libraries/server.hpp"
#include "tcosim/engine/libraries/trainer.hpp"
#include "tcosim/hardware/chip/chip.hpp"
#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/lowered/code_quality.hpp"
#include "tcosim/kernel/lowered/compiler_rules.hpp"

// A library of kernels and collectives, as data. The functions that declare keys say what members mean.
namespace tcosim::engine {

/// A size or a knob, with its values as expressions of the call's sizes.
struct Formula {
  std::string name;
  std::vector<kernel::ExprId> values;
  Location where;
};
using Formulas = std::vector<Formula>;

/// The `operation` of a routine that stands for a compiler, and so takes any kernel as it is.
inline constexpr std::string_view any_operation = "any";

/// One way in which a library runs a kernel of the catalogue.
struct Routine : Rule {
  /// A kernel that runs before the routine's own, itself by whichever routine suits it.
  struct Helper {
    std::string operation;
    kernel::ExprId when = kernel::no_expr;
    std::optional<ElementType> dtype;
    Formulas sizes;
  };

  std::string operation;
  /// The element types that it takes; empty for all.
  std::vector<ElementType> dtypes;
  /// The symbols that expressions use: the operation's sizes, then `cores`.
  kernel::Signature terms;
  kernel::ExprId when = kernel::no_expr;

  std::vector<Helper> before;
  kernel::Kernel kernel;
  /// Sizes of `kernel` that are not the call's own.
  Formulas sizes;
  /// Each entry gives values to some knobs, and leaves the others to the search.
  std::vector<Formulas> menu;
  bool on_lanes = false;
  bool persistent = false;
  bool stage_in_registers = false;
  kernel::CompilerRules rules;
  bool in_models_only = false;
  bool exclusive = false;
  kernel::CodeQuality code;
  Seconds host;

  bool takes(ElementType dtype) const;
  /// Whether it only adds its losses to the best that a kernel of the catalogue can do.
  bool is_tuned_freely() const { return operation != any_operation && menu.empty(); }
};

enum class Algorithm : std::uint8_t {
  Ring,
  Tree,
  OneShot,
  TwoShot,
  Switch,
  PerExpert,
  PerRank,
  PerNode,
  Gather
};
constexpr auto names_of(Algorithm /*unused*/) {
  return name_list("ring", "tree", "one_shot", "two_shot", "switch", "per_expert", "per_rank", "per_node",
                   "gather");
}
/// Whether an algorithm is one of dispatch and combine.
constexpr bool routes_tokens(Algorithm algorithm) { return algorithm >= Algorithm::PerExpert; }

/// Where a method is used: anywhere, for groups that links join wholly, for those that also share a host, or
/// only for the steps between nodes.
enum class Scope : std::uint8_t { Any, Domain, Host, Network };
constexpr auto names_of(Scope /*unused*/) { return name_list("any", "domain", "host", "network"); }

/// A collective algorithm with a protocol, such as NCCL's ring with LL128.
struct CollectiveMethod : Rule {
  /// The collectives that it serves; empty for all that the algorithm can do.
  std::vector<CollectiveOp> operations;
  Algorithm algorithm = Algorithm::Ring;
  Scope scope = Scope::Any;
  /// The types of tokens that it routes; empty for all.
  std::vector<ElementType> dtypes;
  std::optional<std::int64_t> bits;
  Bytes most_bytes{0x1p60};
  std::optional<double> bytes_per_cycle;
  bool sets_up = false;
  double payload = 1;
  double trips = 1;
  double start_cycles = 0;
  Seconds handshake;
};

struct Software {
  std::string name;
  /// A call takes the first routine that suits it. Routines of included files follow the file's own.
  std::vector<Routine> routines;
  /// A collective takes the fastest method that suits it.
  std::vector<CollectiveMethod> collectives;
  /// Each key of a server comes from the first entry that suits the chip and has it.
  std::vector<ServerRule> servers;
  /// Likewise.
  std::vector<TrainerRule> trainers;
  /// For software that is no real library: the share of perfect code's speed that it stands for.
  std::optional<double> maturity;
};

/// The rules of a `Software` whose `needs` one chip meets, in their order. They point into the software.
struct SuitedSoftware {
  /// With no `software`, kernels get their best schedules and collectives a perfect protocol.
  SuitedSoftware(const Software* software, hardware::Chip chip);

  /// Whether it has a routine for matmuls, in which most of a library's losses lie.
  bool runs_matmuls() const;
  /// Works out `server` and `trainer`, again if a fit has changed their entries.
  void merge_entries();

  std::vector<const Routine*> routines;
  std::vector<const CollectiveMethod*> collectives;
  std::vector<const ServerRule*> servers;
  std::vector<const TrainerRule*> trainers;
  /// What those entries add up to.
  Server server;
  Trainer trainer;
};

Keys routine_keys(Routine& routine);
Keys collective_keys(CollectiveMethod& method);

Software parse_software(const SourceFile& file);
inline Software load_software(const Reference& reference) {
  return parse_software(open_source(CatalogueKind::Software, reference));
}

}  // namespace tcosim::engine
