#include "tcosim/support/csv/line_reader.hpp"

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

// The file is read in blocks of 1 MiB. Each shift puts another byte of the short line at a block's end.
TEST(LineReader, BlocksDoNotCutCharactersOrLineEnds) {
  using namespace std::string_literals;
  struct Encoding {
    std::string mark;
    std::string filler;
    /// CR LF, a no-break space, U+1F600, CR, and z.
    std::string ending;
  };
  const TempFolder folder;
  for (const auto& [mark, filler, ending] :
       {Encoding{"", "a", "\r\n\xC2\xA0\xF0\x9F\x98\x80\rz"},
        Encoding{"\xFF\xFE", "a\0"s, "\r\0\n\0\xA0\0\x3D\xD8\x00\xDE\r\0z\0"s},
        Encoding{"\xFE\xFF", "\0a"s, "\0\r\0\n\0\xA0\xD8\x3D\xDE\x00\0\r\0z"s}}) {
    std::string start = mark;
    while (start.size() < 1 << 20) start += filler;
    for (std::size_t shift = 0; shift <= ending.size(); shift += filler.size()) {
      LineReader reader(folder.write("t.txt", start.substr(0, start.size() - shift) + ending));
      EXPECT_EQ(reader.next().value_or("").size(), (start.size() - mark.size() - shift) / filler.size());
      EXPECT_EQ(reader.next(), " \xF0\x9F\x98\x80") << shift;
      EXPECT_EQ(reader.next(), "z");
      EXPECT_EQ(reader.next(), std::nullopt);
      EXPECT_EQ(reader.line(), 3);
    }
  }
}

}  // namespace
}  // namespace tcosim::test
