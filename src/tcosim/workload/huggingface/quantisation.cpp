#include "tcosim/workload/huggingface/quantisation.hpp"

#include <algorithm>
#include <regex>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::workload {
namespace {

constexpr double step_limit = 1e8;
constexpr double steps_for_a_name = 100;
constexpr std::size_t longest_expression = 2000;

/// Whether a wildcard pattern, split at each `*`, matches the module or one of its parents.
bool covers(const std::vector<std::string>& pieces, const std::string& module) {
  const std::string name = module + ".";
  std::size_t at = 0;
  for (const std::string& piece : pieces) {
    at = name.find(piece, at);
    if (at == std::string::npos) return false;
    at += piece.size();
  }
  return true;
}

/// Estimates the steps needed to match a regular expression. Matching backtracks, so each repeat or
/// alternative multiplies the cost, and a repeated group is taken as unbounded.
double cost_of(std::string_view expression) {
  if (expression.ends_with(".*")) expression.remove_suffix(2);
  double cost = 1.0 + std::ranges::count(expression, '|');
  for (std::size_t at = 1; at < expression.size(); ++at) {
    const char letter = expression[at];
    const std::string_view before = expression.substr(0, at);
    if (letter == '*' || letter == '+' || letter == '{') {
      if (before.ends_with(')')) return HUGE_VAL;
      cost *= before.ends_with("\\d") || before.ends_with("[0-9]") ? 2 : 16;
    } else if (letter == '?' || letter == ')') {
      cost *= 2;
    }
  }
  return cost;
}

bool has_expert_number(std::string_view pattern) {
  const std::size_t at = pattern.find("experts");
  return at != std::string_view::npos && pattern.find_first_of("0123456789", at) != std::string_view::npos;
}

}  // namespace

void Quantisation::add(Rule rule) {
  const std::size_t index = rules_.size();
  std::string text = rules_.emplace_back(std::move(rule)).pattern;
  has_weights_ |= rules_.back().scheme.format.has_value();
  names_single_experts_ |= has_expert_number(text);
  // transformers treats any entry in its module lists as a regular expression.
  if (!text.starts_with("re:") &&
      (text.starts_with(".*") || text.find_first_of("\\[(|^$+?") != std::string::npos))
    text = "re:" + text;
  if (text.starts_with("re:")) {
    const Location& place = rules_.back().where;
    const double cost = cost_of(text);
    if (text.size() > longest_expression || cost > step_limit / 100)
      throw InputError(place, "this regular expression is too intricate", "list the modules by name");
    try {
      matchers_.push_back({index,
                           [expression = std::regex(text.substr(3))](const std::string& module) {
                             return std::regex_search(module, expression,
                                                      std::regex_constants::match_continuous);
                           },
                           cost + 4});
    } catch (const std::regex_error&) {
      throw InputError(place, "this is no regular expression");
    }
    return;
  }
  if (text.ends_with('.')) text.pop_back();
  if (text.empty() || text.find('*') != std::string::npos) {
    if (!text.ends_with('*')) text += '.';
    matchers_.push_back(
        {index, [pieces = split(text, '*')](const std::string& module) { return covers(pieces, module); }});
    return;
  }
  name_lengths_.insert(text.size());
  named_.emplace(std::move(text), index);
}

void Quantisation::charge(double steps) {
  steps_ += steps;
  if (steps_ > step_limit)
    throw InputError(where,
                     fmt::format("matching these patterns to every module is over the limit of {} steps",
                                 with_commas(step_limit)),
                     "give fewer or simpler patterns");
}

std::size_t Quantisation::first_named(ModuleKind kind, std::string_view name) const {
  std::size_t first = rules_.size();
  for (std::size_t end = 1; end <= name.size(); ++end) {
    if (end < name.size() && name[end] != '.') continue;
    for (const std::size_t length : name_lengths_) {
      if (length > end) break;
      // A pattern that starts with a digit must start a component: `1.mlp` does not match `layers.11.mlp`.
      if (length < end && is_digit(name[end - length]) && name[end - length - 1] != '.') continue;
      const auto [from, to] = named_.equal_range(name.substr(end - length, length));
      const auto found =
          std::find_if(from, to, [&](const auto& each) { return rules_[each.second].kinds.contains(kind); });
      if (found != to) first = std::min(first, found->second);
    }
  }
  return first;
}

QuantScheme Quantisation::scheme_of(ModuleKind kind, const std::vector<std::string>& names) {
  std::size_t first = rules_.size();
  for (const std::string& name : names) {
    charge(steps_for_a_name + static_cast<double>(matchers_.size()));
    first = std::min(first, first_named(kind, name));
    for (const Matcher& matcher : matchers_) {
      if (matcher.rule >= first) break;
      if (!rules_[matcher.rule].kinds.contains(kind)) continue;
      charge(matcher.cost);
      if (matcher.matches(name)) first = matcher.rule;
    }
  }
  return first < rules_.size() ? rules_[first].scheme : QuantScheme{};
}

std::string Quantisation::summary(const std::vector<QuantScheme>& taken) const {
  if (source.empty()) return {};
  std::vector<std::string> parts;
  parts.reserve(taken.size() + 1);
  for (const QuantScheme& scheme : taken) parts.push_back(to_string(scheme));
  if (taken.empty()) parts.emplace_back("no quantised weights");
  if (cache) parts.push_back(fmt::format("a KV cache in {}", name_of(*cache)));
  return fmt::format("is stored as {} says: {}.", source, fmt::join(parts, "; "));
}

std::string to_string(const QuantScheme& scheme) {
  return fmt::format(
      "{} weights{}", scheme.format ? scheme.format->name : "unquantised",
      scheme.activations ? fmt::format(" with {} activations", name_of(*scheme.activations)) : "");
}

}  // namespace tcosim::workload
