// Does what a reader would: works out each printed formula, and compares it with the amount beside it.

#include <cmath>
#include <set>

#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

/// Numbers, brackets and + - x / ^, among words.
class Arithmetic {
 public:
  explicit Arithmetic(const std::string& formula) {
    std::string spaced;
    for (const char letter : formula)
      if (letter != ',')
        spaced += letter == '(' || letter == ')' ? std::string{' ', letter, ' '} : std::string{letter};
    for (const std::string& word : split(spaced, ' '))
      if (word == "x" || (!word.empty() && word.find_first_not_of("0123456789.e+-/^()") == std::string::npos))
        words_.push_back(word);
  }

  double value() {
    const double result = sum();
    EXPECT_EQ(next_, words_.size()) << "not all was read";
    return result;
  }

 private:
  bool take(std::string_view word) {
    const bool is_next = next_ < words_.size() && words_[next_] == word;
    next_ += is_next ? 1 : 0;
    return is_next;
  }

  double sum() {
    for (double total = product();;) {
      const double sign = take("+") ? 1 : take("-") ? -1 : 0;
      if (sign == 0) return total;
      total += sign * product();
    }
  }

  double product() {
    for (double total = power();;) {
      const double exponent = take("x") ? 1 : take("/") ? -1 : 0;
      if (exponent == 0) return total;
      total *= std::pow(power(), exponent);
    }
  }

  double power() {
    const bool is_bracket = take("(");
    const double base = is_bracket ? sum() : std::stod(words_.at(next_++));
    EXPECT_TRUE(!is_bracket || take(")"));
    return take("^") ? std::pow(base, power()) : base;
  }

  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

TEST(CostReport, EveryLineCanBeCheckedByHand) {
  std::set<std::string> seen;
  for (const char* flags : {"h100-sxm5", "b200 --set cores=140", "l4 --datacenter edge",
                            "tpu-v5e --set volume=500000 --datacenter warehouse",
                            "h100-sxm5 --set volume=9000,nre=2e8USD,links.domain=72 --datacenter colocation",
                            "l40s --set rent=1USD/h --datacenter colocation"}) {
    const Json cost = ask(fmt::format("cost --chip {}", flags));
    const std::string text = unwrapped(call(fmt::format("cost --chip {}", flags)).out);
    EXPECT_THAT(text, HasSubstr("operating kg CO2e"));
    for (const auto& [list, field, total] : {std::tuple{"capex", "usd", "capex_usd"},
                                             {"opex", "usd_per_year", "opex_usd_per_year"},
                                             {"build", "usd", "build_cost_usd"},
                                             {"figures", "value", ""}}) {
      double sum = 0;
      for (const Json& line : cost[list]) {
        const std::string formula = line["formula"];
        const double amount = line[field];
        EXPECT_NEAR(Arithmetic(formula).value(), amount, 2e-4 * amount) << flags << ": " << formula;
        EXPECT_THAT(text, HasSubstr(formula));
        sum += amount;
        seen.insert(line["name"].get<std::string>());
      }
      EXPECT_NEAR(sum, cost.value(total, sum), 1e-6) << flags;
    }
  }
  EXPECT_EQ(seen.size(), 15 + 7 + 8) << "all lines of CapEx but a respin, of OpEx, and the figures";
}

TEST(CostReport, ItAndInspectFitATerminal) {
  for (const char* command :
       {"cost --chip b200", "cost --chip tpu-v5e --set volume=9000 --datacenter colocation", "inspect gb200",
        "inspect mature", "inspect deepseek-v3", "inspect hyperscale", "list"}) {
    const Result result = call(command);
    EXPECT_EQ(result.status, 0) << command;
    for (const std::string& line : split(result.out, '\n')) EXPECT_LE(line.size(), 120) << line;
  }
}

}  // namespace
}  // namespace tcosim::test
