#include "tcosim/support/csv/csv.hpp"

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

Csv table(const std::string& text) { return parse_csv({"t.csv", text}, "chip"); }

TEST(Csv, ReadsAlikeHoweverItWasSaved) {
  for (const char* text :
       {"chip,m\nx,5\n", "chip;m\nx;5", "chip\tm\nx\t5\n", "CHIP , M,,\n\n \"x\", 5 ,,\n,,,\n",
        "Runs of March, by chip;\n;\nchip;m\nx;5\n", "sep=;\nchip;m\nx;5\n", "chip|m\nx|5\nchip|m\n",
        "\"Best\" runs\n\"chip\";m\n\"x\";5\n"}) {
    const Csv read = table(text);
    EXPECT_EQ(read.find("m"), 1) << text;
    ASSERT_EQ(read.rows.size(), 1) << text;
    EXPECT_THAT(read.rows[0].cells, ElementsAre("x", "5")) << text;
  }
}

TEST(Csv, QuotesHoldAnything) {
  const Csv read = table("chip,note\n\"a,\"\"b\"\"\nc\",d\ne\n");
  EXPECT_THAT(read.rows[0].cells, ElementsAre("a,\"b\"\nc", "d"));
  EXPECT_THAT(read.rows[1].cells, ElementsAre("e", ""));
  EXPECT_EQ(read.rows[1].line, 4);
}

TEST(Csv, CommentsAndTotalsAreCounted) {
  const Csv read = table("id,chip,m\n#1,x,5\n# slow, for, some, reason\nsum,x,6\nTotal,,11\n,Average,5.5\n");
  EXPECT_EQ(read.rows.size(), 2);
  EXPECT_THAT(read.left_out, ElementsAre(3, 5, 6));
}

TEST(Csv, AStrayQuoteSwallowsNoRows) {
  EXPECT_THAT(failure_of([] { table("chip,note\nx,\"slow\ny,fine\nz,\"fast\"\n"); }),
              HasSubstr("t.csv:2:1: error: a quote"));
}

TEST(Csv, FaultsNameTheirRowAndColumn) {
  EXPECT_THAT(failure_of([] { table("chip,m\nx,4,096\n"); }),
              HasSubstr("t.csv:2:3: error: this row has 3 cells"));
  EXPECT_THAT(failure_of([] { table("chip,m\nx,\"4\ny,5\n"); }), HasSubstr("t.csv:2:1: error: a quote"));
  EXPECT_THAT(failure_of([] { table("chip,m,M\n"); }),
              HasSubstr("t.csv:1:3: error: the heading 'M' is given twice"));
}

TEST(Csv, NumbersFollowSpreadsheetsUnlessAmbiguous) {
  const auto number = [](const std::string& cell, bool is_count) {
    const Csv read = table("chip;m\nx;" + cell);
    return read.number(read.rows[0], 1, is_count);
  };
  EXPECT_EQ(number("4,096", true), 4096);
  EXPECT_EQ(number("512.0", true), 512);
  EXPECT_EQ(number("1,234.5", false), 1234.5);
  EXPECT_EQ(number("1.234,5", false), 1234.5);
  EXPECT_EQ(number("1.048.576", true), 1'048'576);
  EXPECT_EQ(number("4 096", true), 4096);
  EXPECT_EQ(number("4.000", false), 4);
  EXPECT_EQ(number("8,25", false), 8.25);
  EXPECT_EQ(number("0,125", false), 0.125);
  EXPECT_THAT(failure_of([&] { number("8,250", false); }),
              AllOf(HasSubstr("t.csv:2:2: error: in the column 'm'"), HasSubstr("decimals or thousands")));
  EXPECT_THAT(failure_of([&] { number("4.000", true); }), HasSubstr("decimals or thousands"));
  EXPECT_THAT(failure_of([&] { number("", true); }), HasSubstr("empty"));
}

}  // namespace
}  // namespace tcosim::test
