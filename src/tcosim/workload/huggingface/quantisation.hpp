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

/// How a checkpoint is quantised: rules for its modules, of which the first that matches holds.
class Quantisation {
 public:
  struct Rule {
    /// One with no format excludes its modules.
    QuantScheme scheme;
    /// Empty for every module of its kinds. After `re:` comes a regular expression, which must match from the
    /// start of a name. Otherwise it is a module or what holds it, perhaps without its first parts or with
    /// `*`.
    std::string pattern;
    std::set<ModuleKind> kinds{ModuleKind::Linear, ModuleKind::Expert};
    Location where;
  };

  /// The type of the KV cache.
  std::optional<ElementType> cache;
  bool has_mlx_names = false;
  /// Where it was read, and that in words, such as "its quantization_config".
  Location where;
  std::string source;
  /// Sentences for results, each without its subject, which is the model.
  std::vector<std::string> notes;

  /// Throws at a regular expression that is wrong, or that could take too long to match.
  void add(Rule rule);
  const std::vector<Rule>& rules() const { return rules_; }
  bool has_weights() const { return has_weights_; }
  /// Whether a rule may tell one expert of a layer from another.
  bool names_single_experts() const { return names_single_experts_; }

  /// Of the module that has these names. Throws once all matching together is over a limit.
  QuantScheme scheme_of(ModuleKind kind, const std::vector<std::string>& names);
  /// A sentence like those in `notes`, on the schemes that a model took; empty if nothing is quantised.
  std::string summary(const std::vector<QuantScheme>& taken) const;

 private:
  struct Matcher {
    std::size_t rule;
    std::function<bool(const std::string&)> matches;
    /// About the steps that one name can take.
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
