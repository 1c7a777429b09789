#include "tcosim/workload/traces/bench_result.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tcosim/support/base/text.hpp"

namespace tcosim::workload {
namespace {

constexpr double most_bench_requests = 1e7;
/// A benchmark that reaches this share of its rate was not held back by its limit on requests.
constexpr double kept_up = 0.9;

class BenchReader {
 public:
  BenchReader(const nlohmann::json& object, const Location& where) : object_(object), result_{where} {}

  BenchResult read() {
    for (const auto& [key, value] : object_.items())
      if (value.is_primitive() && !value.is_null())
        result_.fields[key] = value.is_string() ? value.get<std::string>() : value.dump();
    if (const nlohmann::json* rate = find("request_rate"); rate != nullptr && *rate != "inf")
      result_.rate = number(*rate, "request_rate", 1e-6, 1e9);
    if (find("max_concurrency") != nullptr) result_.concurrency = count("max_concurrency", 1 << 24);
    if (const nlohmann::json* reached = find("request_throughput");
        result_.rate && result_.concurrency &&
        (reached == nullptr || !reached->is_number() || reached->get<double>() < kept_up * *result_.rate))
      result_.rate.reset();
    find("input_lens") != nullptr ? read_requests() : read_totals();
    if (result_.completed == 0) throw InputError(result_.where, "no request of this run succeeded");
    return std::move(result_);
  }

 private:
  const nlohmann::json* find(const char* key) const {
    const auto found = object_.find(key);
    return found == object_.end() || found->is_null() ? nullptr : &*found;
  }

  double number(const nlohmann::json& value, std::string_view key, double least, double most) const {
    if (!value.is_number() || value.get<double>() < least || value.get<double>() > most)
      throw InputError(result_.where,
                       fmt::format("'{}' must be a number from {} to {}, not {}", key, least, most,
                                   value.is_structured() ? value.type_name() : value.dump().substr(0, 40)));
    return value.get<double>();
  }

  std::int64_t count(const char* key, double most, double least = 1) const {
    if (find(key) == nullptr) throw InputError(result_.where, fmt::format("this result has no '{}'", key));
    return std::llround(number(*find(key), key, least, most));
  }

  void read_totals() {
    result_.completed = count("completed", most_bench_requests, 0);
    if (result_.completed == 0) return;
    const auto completed = static_cast<double>(result_.completed);
    result_.prompt_tokens = count("total_input_tokens", completed * context_limit / 2, completed);
    result_.output_tokens = count("total_output_tokens", completed * context_limit / 2, completed);
  }

  void read_requests() {
    const nlohmann::json& prompts = *find("input_lens");
    const nlohmann::json* outputs = find("output_lens");
    const nlohmann::json* times = find("start_times");
    const auto matches = [&](const nlohmann::json* list) {
      return list != nullptr && list->is_array() && list->size() == prompts.size();
    };
    if (!prompts.is_array() || !matches(outputs) || (times != nullptr && !matches(times)))
      throw InputError(result_.where,
                       "'input_lens', 'output_lens' and any 'start_times' must be lists of one length");
    result_.has_times = times != nullptr;
    for (std::size_t i = 0; i < prompts.size(); ++i) {
      const Request request(Seconds{times != nullptr ? number((*times)[i], "start_times", 0, 1e11) : 0},
                            std::llround(number(prompts[i], "input_lens", 0, context_limit)),
                            std::llround(number((*outputs)[i], "output_lens", 0, context_limit)));
      // A failed request is recorded with no output.
      if (request.prompt_tokens == 0 || request.output_tokens == 0) continue;
      result_.detailed.push_back(request);
      result_.prompt_tokens += request.prompt_tokens;
      result_.output_tokens += request.output_tokens;
    }
    result_.completed = std::ssize(result_.detailed);
  }

  const nlohmann::json& object_;
  BenchResult result_;
};

/// Replaces the numbers that Python writes but JSON lacks. The same words inside strings stay as they are.
std::string as_strict_json(std::string_view text) {
  static constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"Infinity", "\"inf\""}, {"-Infinity", "\"-inf\""}, {"NaN", "null"}});
  std::string json;
  json.reserve(text.size());
  bool is_in_string = false;
  while (!text.empty()) {
    const auto* spelling =
        is_in_string
            ? spellings.end()
            : std::ranges::find_if(spellings, [&](const auto& each) { return text.starts_with(each.first); });
    if (spelling != spellings.end()) {
      json += spelling->second;
      text.remove_prefix(spelling->first.size());
      continue;
    }
    if (text.front() == '"') is_in_string = !is_in_string;
    const std::string_view kept = text.substr(0, text.front() == '\\' ? 2 : 1);
    json += kept;
    text.remove_prefix(kept.size());
  }
  return json;
}

}  // namespace

std::vector<Request> BenchResult::requests(std::string& source) const {
  std::vector<Request> all = detailed;
  source = "Lengths are from 'input_lens' and 'output_lens', less any failed requests.";
  if (all.empty()) {
    all.assign(
        completed,
        {{}, (prompt_tokens + completed / 2) / completed, (output_tokens + completed / 2) / completed});
    source = "It was saved without --save-detailed, so all have the mean lengths.";
  }
  if (has_times) {
    std::ranges::stable_sort(all, {}, &Request::arrival);
    const Seconds first = all.front().arrival;
    for (Request& request : all) request.arrival = request.arrival - first;
    source += " Arrivals are from 'start_times'.";
  } else if (rate && all.size() > 1) {
    // Like the benchmark, this scales its random gaps to give the rate exactly.
    std::mt19937 random;
    for (std::size_t i = 1; i < all.size(); ++i)
      all[i].arrival = all[i - 1].arrival - Seconds{std::log((random() + 0.5) * 0x1p-32)};
    const double scale = (all.size() - 1.0) / *rate / all.back().arrival.value;
    for (Request& request : all) request.arrival = request.arrival * scale;
    source += fmt::format(" Arrivals are drawn at random, at its {:g} requests/s.", *rate);
  } else if (!concurrency) {
    source += " All arrive at once.";
  }
  return all;
}

bool is_bench_result(std::string_view start) {
  const auto has = [&](std::string_view key) { return start.find(key) != std::string_view::npos; };
  return trim(start).starts_with('{') &&
         (has("\"input_lens\"") || (has("\"total_input_tokens\"") && has("\"completed\"")));
}

std::vector<BenchResult> parse_bench_results(const SourceFile& file) {
  const std::string text = as_strict_json(file.text);
  std::istringstream stream(text);
  std::vector<BenchResult> results;
  Location where{file.name, 1, 1};
  for (std::ptrdiff_t counted = 0; !(stream >> std::ws).eof();) {
    const std::ptrdiff_t start = stream.tellg();
    where.line += static_cast<int>(
        std::count(text.begin() + std::exchange(counted, start), text.begin() + start, '\n'));
    nlohmann::json object;
    try {
      stream >> object;
    } catch (const nlohmann::json::exception&) {
      object = nullptr;
    }
    if (!object.is_object())
      throw InputError(where, "the result that starts here is not a whole JSON object");
    results.push_back(BenchReader(object, where).read());
  }
  return results;
}

}  // namespace tcosim::workload
