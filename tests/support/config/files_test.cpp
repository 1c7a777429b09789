#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

std::string yaml_failure(const std::string& text) {
  return failure_of([&] { flatten(parse_yaml({"f.yaml", text})); });
}

TEST(Yaml, RefusesWhatTheLibraryLetsThrough) {
  EXPECT_THAT(yaml_failure("a: 1\nb: 2\na: 3\n"), AllOf(HasSubstr("f.yaml:3:1: error:"), HasSubstr("twice")));
  EXPECT_THAT(yaml_failure("a: {b: 1}\na.b: 2\n"),
              AllOf(HasSubstr("f.yaml:2:1: error:"), HasSubstr("twice")));
  EXPECT_THAT(yaml_failure("a: \"open\nb: 2\n"), HasSubstr("f.yaml:1:4: error:"));
  EXPECT_THAT(yaml_failure("a: 1\n---\nb: 2\n"), HasSubstr("document"));
  EXPECT_THAT(yaml_failure("a: &x {b: *x}\n"), HasSubstr("f.yaml:1:"));
  for (const std::string& text : {std::string(), std::string(","), "a: " + std::string(100'000, '['),
                                  std::string("a:\n"), std::string("{a: 1} junk")})
    EXPECT_THAT(yaml_failure(text), AllOf(HasSubstr("f.yaml"), HasSubstr("error:"))) << text.substr(0, 20);
}

TEST(Yaml, AWrittenScalarReadsBackAsItWas) {
  for (const std::string text :
       {"1.2 GHz", "", "null", "a: b # c", R"("q" \ 'r')", "two\nlines\t", " µ\u00a0s, [x]"})
    EXPECT_EQ(parse_yaml({"f", "{key: " + yaml_scalar(text) + "}"}).at("key").scalar(), text);
}

TEST(Yaml, AliasesWorkButCannotExplode) {
  EXPECT_EQ(flatten(parse_yaml({"f", "a: &x {c: 5}\nb: *x\n"})).back().path, "b.c");
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 30; ++i) {
    const std::string last = "*a" + std::to_string(i - 1);
    bomb.append("a" + std::to_string(i))
        .append(": &a" + std::to_string(i))
        .append(" [")
        .append(last)
        .append(", ")
        .append(last)
        .append("]\n");
  }
  EXPECT_THAT(yaml_failure(bomb), HasSubstr("limit"));
}

TEST(Settings, FiguresKeepTheirSourceAndRange) {
  const Settings all =
      flatten(parse_yaml({"f", "g: {source: paper, a: 1, b: {estimate: 2, range: [1, 3]}}\n"}));
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0].source, "paper");
  EXPECT_EQ(all[1].source, "estimate");
  EXPECT_THAT(all[1].range, ElementsAre("1", "3"));
  EXPECT_THAT(yaml_failure("a: {estimate: 2}\n"), HasSubstr("needs a range"));
  EXPECT_THAT(yaml_failure("a: {fitted: 2}\n"), HasSubstr("needs a range"));
}

TEST(Files, ReadAlikeHoweverTheyWereSaved) {
  const TempFolder folder;
  const std::string clean = "a: 1 GHz\nb: 2\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) utf16 += {letter, '\0'};
  for (const std::string& bytes : {std::string("\xEF\xBB\xBF"
                                               "a: 1 GHz\r\nb: 2\r\n"),
                                   utf16, std::string("a: 1\xC2\xA0GHz\nb: 2\n")})
    EXPECT_EQ(read_file(folder.write("f", bytes)).text, clean);
  EXPECT_THAT(failure_of([&] { read_file(folder.write("f", std::string(2 << 20, 'x'))); }),
              HasSubstr("limit"));
}

TEST(Diagnostics, SuggestTheNearestWordAndHideControlCodes) {
  EXPECT_EQ(suggest("clok", {"cores", "clock"}), "did you mean 'clock'?");
  EXPECT_EQ(suggest("zebra", {"cores", "clock"}), "choose from cores, clock");
  EXPECT_THAT(InputError({}, "a\x1b[2Jb").what(), Not(HasSubstr("\x1b")));
}

Settings figures_of(const engine::Software& software) {
  Settings all;
  for (const engine::Routine& routine : software.routines)
    std::ranges::copy(routine.settings, std::back_inserter(all));
  for (const engine::CollectiveMethod& method : software.collectives)
    std::ranges::copy(method.settings, std::back_inserter(all));
  return all;
}

TEST(Catalogue, EveryFigureOfAModelHasASourceAndEveryEstimateARange) {
  int figures = 0;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with("models/")) continue;
    const SourceFile source{std::string(file.path), std::string(file.text)};
    if (file.path.starts_with("models/families/")) {
      EXPECT_NE(parse_yaml(source).find("source"), nullptr) << file.path;
      continue;
    }
    for (const Setting& setting : file.path.starts_with("models/software/")
                                      ? figures_of(engine::parse_software(source))
                                      : flatten(parse_yaml(source))) {
      if (setting.path == "about" || setting.path == "name") continue;
      ++figures;
      EXPECT_FALSE(setting.source.empty()) << file.path << ": " << setting.path;
      EXPECT_TRUE(!setting.source.starts_with("estimate") || setting.range.size() == 2)
          << file.path << ": " << setting.path;
    }
  }
  EXPECT_GT(figures, 400);
}

}  // namespace
}  // namespace tcosim::test
