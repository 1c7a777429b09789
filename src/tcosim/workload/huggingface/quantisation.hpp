#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/workload/graph/weight_format.hpp"

namespace tcosim::workload {

/// `Linear` is a matrix of a layer that is neither a routed expert's nor a router.
enum class ModuleKind : std::uint8_t { Linear, Expert, Router, Table, Head };

/// How a checkpoint is quantised: a list of rules for its modules. The first rule that matches applies.
class Quantisation {
 public:
  struct Rule {
    /// A scheme with no format leaves the matching modules unquantised.
    QuantScheme scheme;
    /// Empty to match every module of `kinds`. `re:` starts a regular expression, anchored at the start of
    /// the name. Anything else names a module or its parent, and may omit leading components or contain `*`.
    std::string pattern;
    std::set<ModuleKind> kinds{ModuleKind::Linear, ModuleKind::Expert};
    Location where;
  };

  /// The type of the KV cache.
  std::optional<ElementType> cache;
  bool has_mlx_names = false;
  /// Where the settings were read, as a location and as a phrase such as "its quantization_config".
  Location where;
  std::string source;
  /// Notes for the user. Each is a sentence to which the model's name is prepended.
  std::vector<std::string> notes;

  /// Throws for a regular expression that is invalid, or that could take too long to match.
  void add(Rule rule);
  const std::vector<Rule>& rules() const { return rules_; }
  bool has_weights() const { return has_weights_; }
  /// Whether any rule may distinguish between the experts of one layer.
  bool names_single_experts() const { return names_single_experts_; }

  /// The scheme of the module that has these alternative names. Throws if total matching work passes a limit.
  QuantScheme scheme_of(ModuleKind kind, const std::vector<std::string>& names);
  /// A sentence in the form of `notes` that lists the schemes in use; empty if nothing is quantised.
  std::string summary(const std::vector<QuantScheme>& taken) const;

 private:
  struct Matcher {
    std::size_t rule;
    std::function<bool(const std::string&)> matches;
    /// The approximate steps needed to match one name.
    double cost = 1;
  };

  void charge(double steps);
  std::size_t first_named(ModuleKind kind, std::string_view name) const;

  std::vector<Rule> rules_;
  /// Configs may list thousands of modules, so plain names are looked up and not tried in turn.
  std::multimap<std::string, std::size_t, std::less<>> named_;
  std::set<std::size_t> name_lengths_;
  std::vector<Matcher> matchers_;
  bool has_weights_ = false;
  bool names_single_experts_ = false;
  double steps_ = 0;
};

/// Such as "int4_g128 weights with fp8 activations".
std::string to_string(const QuantScheme& scheme);

}  // namespace tcosim::workload
