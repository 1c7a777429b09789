#include "tcosim/app/text/lead_words.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

/// A second cause is told only if it is at least this share of the first.
constexpr double least_second_cause = 0.3;
/// A smaller change in throughput or cost is not explained.
constexpr double least_explained_change = 0.005;
constexpr std::size_t brief_sensitivities = 3;

/// ", mainly because ...", from the largest causes of a change. Causes that pull the other way are left to
/// the table, since the change is what remains after them.
std::string because(const study::Contrast& contrast, bool is_of_cost, double gain) {
  if (std::abs(gain - 1) < least_explained_change) return "";
  std::vector<study::Reason> causes;
  std::ranges::copy_if(contrast.causes, std::back_inserter(causes), [&](const study::Reason& cause) {
    return cause.kind != study::Reason::Kind::Rest &&
           (cause.kind == study::Reason::Kind::Cost) == is_of_cost && (cause.factor > 1) == (gain > 1);
  });
  std::ranges::stable_sort(causes, std::greater{}, &study::Reason::size);
  // A resource, such as DRAM bandwidth, may speed up several kinds of work.
  for (auto first = causes.begin(); first != causes.end(); ++first)
    for (study::Reason& other : std::span(first + 1, causes.end()))
      if (other.explanation == first->explanation) first->factor *= std::exchange(other.factor, 1);
  std::ranges::stable_sort(causes, std::greater{}, &study::Reason::size);
  const auto is_told = [&](std::size_t i) {
    return i < causes.size() && !causes[i].explanation.empty() &&
           causes[i].size() >= least_second_cause * causes[0].size();
  };
  if (!is_told(0)) return is_told(1) ? ", partly because " + causes[1].explanation : "";
  return fmt::format(", mainly because {}{}", causes[0].explanation,
                     is_told(1) ? "; also, " + causes[1].explanation : "");
}

bool is_timeline_key(std::string_view key) {
  return key == "bought_gain" || key == "lead_time" || key == "workload_growth";
}

/// An input's name starts with a key or with the kind of model error, and names the file or the chips.
std::string input_in_words(std::string name) {
  constexpr auto meanings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"maturity.share", "a new chip's software speed on its first day"},
       {"maturity.gain", "yearly growth in a new chip's software speed"},
       {"maturity.ceiling", "a new chip's final software speed"},
       {"maturity.shipped", "a vendor's software speed"},
       {"bought_gain", "yearly speed-up of chips on sale"},
       {"lead_time", "time until a new chip is ready"},
       {"workload_growth", "yearly growth of the work"},
       {"volume", "chips that share the design cost"},
       {"design", "cost of designing a chip"},
       {"price.network", "price of the network"},
       {"price.margin", "design partner's margin"},
       {"error.area", "model error: die area"},
       {"error.unanchored_area", "model error: die area"},
       {"error.power", "model error: TDP"}});
  name = replace_all(name, " of default technology", "");
  for (const auto& [key, meaning] : meanings)
    if (name == key || name.starts_with(fmt::format("{} ", key)))
      return fmt::format("{} ({})", meaning, is_timeline_key(key) ? key : name);
  std::string text = replace_all(name, " and its kin", " and chips timed from it");
  text = replace_all(text, "whole deployments on ", "model error: throughput of ");
  for (const std::string_view work : {"arithmetic", "memory", "latency and links"})
    text = replace_all(text, fmt::format("time for {} on ", work),
                       fmt::format("model error: time for {} on ", work));
  return text;
}

/// Shares and yearly gains are written in files as fractions or as percentages, but read best as the latter.
std::string value_in_words(const std::string& input, const std::string& value) {
  const bool is_share = std::ranges::any_of(std::array{"maturity.", "bought_gain ", "workload_growth "},
                                            [&](const char* key) { return input.starts_with(key); });
  double share = 0;
  const auto [end, error] = std::from_chars(value.data(), std::to_address(value.end()), share);
  return is_share && end == std::to_address(value.end()) ? fmt::format("{:g}%", 100 * share) : value;
}

}  // namespace

std::string why_text(const study::Contrast& contrast, std::string_view other) {
  const double speed = contrast.throughput;
  const double thrift = 1 / contrast.hourly_cost;
  const auto is_same = [](double ratio) { return higher_or_lower(ratio) == higher_or_lower(1); };
  std::string first = fmt::format("its throughput per chip is {}{}", higher_or_lower(speed),
                                  contrast.has_given_load && is_same(speed)
                                      ? ", since the given load takes as many chips, whatever their speed"
                                      : because(contrast, false, speed));
  std::string second = fmt::format("its cost per chip-hour is {}{}", higher_or_lower(contrast.hourly_cost),
                                   because(contrast, true, thrift));
  if (std::abs(std::log(thrift)) > std::abs(std::log(speed))) std::swap(first, second);
  const bool are_opposed = !is_same(speed) && !is_same(thrift) && (speed > 1) != (thrift > 1);
  return fmt::format("{}{}. {}.", other.empty() ? "" : fmt::format("compared with {}, ", other), first,
                     are_opposed ? fmt::format("Against that, {}", second) : capitalised(second));
}

std::vector<std::string> grounds_sentences(
    std::span<const study::LeadGround> grounds,
    const std::function<std::string(const std::string&)>& name_of_rival) {
  std::vector<std::string> sentences;
  for (auto first = grounds.begin(); first != grounds.end();) {
    const study::LeadGround& shared = *first;
    std::vector<std::string> leads;
    double least = shared.lead;
    for (; first != grounds.end() && first->rival == shared.rival; ++first) {
      leads.push_back(fmt::format("to {:.2f}x {}", first->lead_without, first->change));
      least = std::min(least, first->lead_without);
    }
    // The terms differ little between rivals, so they are spelt out only for the first.
    if (sentences.empty())
      sentences.push_back(
          fmt::format("On equal terms: the winner's perf/TCO, {:.2f}x that of {}, would fall {}.",
                      shared.lead, name_of_rival(shared.rival), fmt::join(leads, "; ")));
    else
      sentences[0] += fmt::format(" On equal terms with {}, its {:.2f}x would fall to {:.2f}x.",
                                  name_of_rival(shared.rival), shared.lead, least);
  }
  return sentences;
}

std::vector<study::Sensitivity> in_words(std::span<const study::Sensitivity> sensitivities) {
  std::vector<study::Sensitivity> worded;
  for (const auto& [input, low, high, lead_at_low, lead_at_high] : sensitivities)
    worded.push_back({input_in_words(input), value_in_words(input, low), value_in_words(input, high),
                      lead_at_low, lead_at_high});
  return worded;
}

std::string sensitivity_table(std::span<const study::Sensitivity> sensitivities, const std::string& ratio,
                              Detail detail) {
  if (sensitivities.empty()) return "";
  if (detail == Detail::Brief)
    sensitivities = sensitivities.first(std::min(brief_sensitivities, sensitivities.size()));
  TextTable table({"input", ">low", ">high", ">ratio\nat low", ">ratio\nat high"});
  for (const study::Sensitivity& sensitivity : in_words(sensitivities))
    table.add({sensitivity.input, sensitivity.low_text, sensitivity.high_text,
               fmt::format("{:.2f}x", sensitivity.lead_at_low),
               fmt::format("{:.2f}x", sensitivity.lead_at_high)});
  return "\n" + paragraph(fmt::format("The uncertain inputs that most move {}:", ratio)) + table.fitted();
}

}  // namespace tcosim::app
