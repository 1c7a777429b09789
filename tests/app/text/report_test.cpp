#include "tcosim/app/text/report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "helpers/support.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::test {
namespace {

TEST(Formats, UsersTextStaysText) {
  const std::string name = "=1+1, \"x\"\n";
  const app::Report report{.kind = "k",
                           .fields = {{"name", name},
                                      {"change", -1.5},
                                      {"knobs", app::Row{{"a", std::int64_t{1}}, {"b", true}}},
                                      {"none"}}};
  EXPECT_EQ(app::render(report, app::Format::Csv),
            "name,change,knobs,none\n\"'=1+1, \"\"x\"\"\n\",-1.5,\"a=1,b=true\",\n");
  EXPECT_EQ(nlohmann::json::parse(app::render(report, app::Format::Json))["name"], name);
  EXPECT_TRUE(app::is_json_report(app::render(report, app::Format::Json), "k"));
  EXPECT_FALSE(app::is_json_report(app::render(report, app::Format::Json), "sweep"));
}

TEST(Formats, TablesAlignByCharacters) {
  app::TextTable table({"name", ">n"});
  table.add({"größer", "1"});
  table.add({"a", "100"});
  EXPECT_EQ(table.str(), "name      n\ngrößer    1\na       100\n");
  EXPECT_THAT((std::array{app::readable(0.012345), app::readable(9.999), app::readable(1234.5678)}),
              ElementsAre("0.0123", "10.0", "1,235"));
}

TEST(Formats, AFittedTableWrapsItsWidestColumnAndLosesNothing) {
  app::TextTable table({"name", ">two\nlines"});
  table.add({std::string(100, 'a') + " " + std::string(130, 'b'), "1"});
  // The second column and the gap leave 113 characters.
  EXPECT_EQ(table.fitted(), fmt::format("{:>120}\n{:115}lines\n{:119}1\n{}\n{}\n", "two", "name",
                                        std::string(100, 'a'), std::string(113, 'b'), std::string(17, 'b')));
}

TEST(Formats, RatiosReadAsDifferences) {
  EXPECT_THAT((std::array{app::higher_or_lower(1.031), app::higher_or_lower(0.14), app::higher_or_lower(2.5),
                          app::higher_or_lower(1.0001)}),
              ElementsAre("3.1% higher", "86% lower", "2.50x as high", "the same"));
}

TEST(Formats, EachNoteShowsOnceAndGeneralOnesOnlyOnRequest) {
  app::Report report{.notes = {"a", "b", "a"}};
  report.add_general_note("c");
  EXPECT_THAT(report.notes_for(app::Detail::Brief), ElementsAre("a", "b"));
  EXPECT_THAT(report.notes_for(app::Detail::Verbose), ElementsAre("a", "b", "c"));
}

}  // namespace
}  // namespace tcosim::test
