#pragma once

#include <sstream>

#include <nlohmann/json.hpp>

#include "helpers/support.hpp"
#include "tcosim/app/cli/cli.hpp"

// Runs the program as a user would.
namespace tcosim::test {

using Json = nlohmann::json;

struct Result {
  int status;
  std::string out;
  std::string err;
};

inline Result call(const std::string& line, bool on_terminal = false) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = app::run_cli(split(line, ' '), {out, err, on_terminal});
  return {status, out.str(), err.str()};
}

inline Json ask(const std::string& line) {
  const Result result = call(line + " --format json");
  EXPECT_EQ(result.status, 0) << result.err;
  return Json::parse(result.out);
}

/// Text with each run of white space as one space, so that a match does not depend on wrapping or alignment.
inline std::string unwrapped(const std::string& text) {
  std::istringstream words(text);
  std::string line;
  for (std::string word; words >> word;) line += word + ' ';
  return line;
}

inline void expect_fields(const Json& object, const std::string& names) {
  for (const std::string& name : split(names, ' ')) EXPECT_TRUE(object.contains(name)) << name;
}

inline void expect_refusal(const std::string& line, int status, const std::string& words) {
  const Result result = call(line);
  EXPECT_EQ(result.status, status) << line;
  EXPECT_EQ(result.out, "") << line;
  EXPECT_THAT(result.err, HasSubstr(words)) << line;
}

}  // namespace tcosim::test
