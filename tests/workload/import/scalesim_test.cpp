#include "tcosim/workload/import/scalesim.hpp"

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

const std::string conv_header =
    "Layer, Height, Width, Filter Height, Filter Width, Channels, Filters, Strides,";

workload::Model topology(const std::string& text) { return workload::parse_topology({"net.csv", text}); }
workload::OperatorGraph layers(const std::string& text) { return topology(text).network(1).or_throw(); }
std::string refusal(const std::string& text) {
  return failure_of([&] { topology(text); });
}

TEST(Topology, AProductIsMThenNThenK) {
  const workload::Model model = topology("Layer, M, N, K,\nup, 2, 3, 5,\nup, 7, 11, 13,\n");
  EXPECT_EQ(model.name, "net");
  EXPECT_EQ(model.dtype, ElementType::Int8);
  EXPECT_TRUE(model.times_layers_in_isolation);
  const workload::OperatorGraph graph = model.network(4).or_throw();
  ASSERT_EQ(graph.operators().size(), 2);
  const workload::Operator& op = graph.operators()[1];
  EXPECT_EQ(op.name, "up");
  EXPECT_THAT((std::array{op.size("m"), op.size("n"), op.size("k")}), ElementsAre(28, 11, 13));
  EXPECT_TRUE(graph.inputs(1).empty());
}

TEST(Topology, OutputSizesRoundUp) {
  // 29 x 15 outputs, where a framework has 28 x 15.
  const workload::Model model = topology(conv_header + "\nc, 56, 31, 1, 3, 5, 7, 2,\n");
  EXPECT_EQ(model.network(1).or_throw().macs(), 29 * 15 * 3 * 5 * 7);
  EXPECT_THAT(model.assumptions.back(), HasSubstr("round up"));
}

TEST(Topology, EveryWayOfWritingItGivesTheSameLayers) {
  const TempFolder folder;
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string("a\t8\t8\t3\t3\t2\t4\t1\r\n7\t4\t4\t1\t1\t4\t5\t1"))
    utf16 += {letter, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "a,8,8,3,3,2,4,1\n7,4,4,1,1,4,5,1",
           "\xEF\xBB\xBF" + conv_header + "\r\n\r\na,\xC2\xA0 8,8,3,3,2,4,1,\r\n\t7,4,4,1,1,4,5,1,\r\n",
           "My net, 2024\n" + conv_header +
               ",,Eh\n,,,,,\nFirst half,\na,8,8,3,3,2,4,1,,,6\n7,4,4,1,1,4,5,1,,,\n",
           "# " + conv_header + "\na,8,8,3,3,2,4,1,#dw\n#b,9,9,1,1,1,1,1,\n7,4,4,1,1,4,5,1 # last, 2\n",
           "Layer,M,N,K,\na,8,8,3,3,2,4,1,a remark\n7,4,4,1,1,4,5,1,1:1,\n",
           "\"a\";8;8;3;3;2;4;1\n7;4;4;1;1;4;5;1\n", "a  8 8 3 3 2 4 1\n7  4 4 1 1 4 5 1\n", utf16}) {
    const workload::OperatorGraph graph =
        workload::parse_topology(read_file(folder.write("net.csv", text))).network(1).or_throw();
    ASSERT_EQ(graph.operators().size(), 2) << text;
    EXPECT_EQ(graph.operators()[0].name + graph.operators()[1].name, "a7") << text;
    EXPECT_EQ(graph.macs(), 36 * 18 * 4 + 16 * 4 * 5) << text;
  }
}

TEST(Topology, TheHeaderSaysWhatTheNinthColumnIs) {
  const std::string row = "\nc, 9, 9, 1, 1, 1, 1, 1, ";
  EXPECT_EQ(layers(conv_header + " Batch Size," + row + "4,").macs(), 4 * 81);
  EXPECT_EQ(layers(conv_header + row + "4,").macs(), 9 * 3);
  EXPECT_EQ(layers(conv_header + " Outputs," + row + "81,").macs(), 81);
  const workload::Model sparse = topology(conv_header + " Sparsity," + row + "2:4,");
  EXPECT_EQ(sparse.network(1).or_throw().macs(), 81);
  EXPECT_THAT(sparse.assumptions.back(), HasSubstr("sparsity is not followed"));
  EXPECT_EQ(layers("Layer, M, N, K, Sparsity,\ng, 2, 3, 4, 1:4,").macs(), 24);
}

TEST(Topology, AHeaderThatNamesEverySizeDecidesTheirOrder) {
  for (const char* text :
       {"Layer,M,K,N,\nup,2,5,3,\n", "K,N,M,Layer\n5,3,2,up\n#1,1,1,off\n", ",Layer,M,N,K\n0,up,2,3,5"}) {
    const workload::Model model = topology(text);
    const workload::OperatorGraph graph = model.network(1).or_throw();
    ASSERT_EQ(graph.operators().size(), 1) << text;
    const workload::Operator& op = graph.operators()[0];
    EXPECT_EQ(op.name, "up");
    EXPECT_THAT((std::array{op.size("m"), op.size("n"), op.size("k")}), ElementsAre(2, 3, 5)) << text;
    EXPECT_THAT(model.assumptions, testing::Contains(HasSubstr("read by their headings")));
  }
  EXPECT_EQ(layers("Layer,Filter Height,Filter Width,IFMAP Height,IFMAP Width,Channels,Num Filters,Stride\n"
                   "c,3,3,9,9,1,1,1")
                .macs(),
            7 * 7 * 9);
  EXPECT_EQ(layers("Layer,H,W,C,K,R,S,Stride,\nc,9,9,2,4,3,3,1,").macs(), 7 * 7 * 2 * 4 * 9);
}

TEST(Topology, SaysWhenSomeHeadingsHaveAnotherOrder) {
  const std::string swapped = "Layer,Filter Height,Filter Width,Height,Width,Channels,Num Filter,Strides";
  const auto order = HasSubstr("read as IFMAP Height, IFMAP Width, Filter Height");
  EXPECT_THAT(topology(swapped + "\nc,3,3,3,3,1,1,1").assumptions, testing::Contains(order));
  EXPECT_THAT(refusal(swapped + "\nc,3,3,9,9,1,1,1"), order);
  EXPECT_THAT(topology(conv_header + "\nc,9,9,3,3,1,1,1").assumptions,
              testing::Not(testing::Contains(order)));
}

TEST(Topology, TotalsAreNoLayers) {
  const std::string start = "Layer,M,N,K\nsum,1,2,3\nb,4,5,6\nc,7,8,9\n";
  for (const char* last :
       {"Total,12,15,18", "TOTAL MACs:,630,,", "Average,4,5,6", "Gesamt,12,15,18", ",12,15,18"}) {
    const workload::Model model = topology(start + last);
    EXPECT_EQ(model.network(1).or_throw().macs(), 6 + 120 + 504) << last;
    EXPECT_THAT(model.assumptions.back(), HasSubstr("1 row of totals or other statistics (line 5)")) << last;
  }
  EXPECT_EQ(layers("a,1,1,1\nb,1,1,1\nc,2,2,2\n").operators().size(), 3);
}

TEST(Topology, OtherRowsAreCountedOrRefused) {
  const std::string start = "Layer,M,N,K\na,1,2,3\n";
  EXPECT_THAT(topology(start + "#b,4,5,6\n#c,4,5,6\nd,1,1,1").assumptions.back(),
              HasSubstr("2 rows with sizes after a '#', taken for comments (the first is line 3)"));
  EXPECT_THAT(topology(start + "b,,,\nd,1,1,1").assumptions.back(), HasSubstr("1 row with no sizes"));
  for (const char* row : {"b,#REF!,#REF!,#REF!\n", "b,1,2,#N/A\n", "#REF!,#REF!,#REF!,#REF!\n"})
    for (const std::string& text : {start + row + "d,1,1,1", row + std::string("d,1,1,1")})
      EXPECT_THAT(refusal(text), HasSubstr("a spreadsheet's error")) << text;
  EXPECT_EQ(layers(start + "#REF!,1,1,1,#DIV/0!").operators().size(), 2);
}

TEST(Topology, DpInANameMeansDepthwise) {
  const workload::Operator op = layers("conv_DP, 114, 114, 3, 3, 32, 1, 1,").operators()[0];
  EXPECT_EQ(op.macs, 3'612'672);
  EXPECT_EQ(op.result.elements(), 112 * 112 * 32);
}

TEST(Topology, ErrorsGiveThePlaceAndTheCause) {
  const std::string start = conv_header + "\na,8,8,3,3,2,4,1,\n";
  EXPECT_THAT(refusal(start + "b,8,8,3,x,2,4,1,"),
              AllOf(HasSubstr("net.csv:3:5"), HasSubstr("Filter Width")));
  EXPECT_THAT(refusal(start + "b,8,8,3,3,,4,1,"), HasSubstr("this cell is empty"));
  EXPECT_THAT(refusal(start + "b,8,8,3,3,2,4,0,"), HasSubstr("'Strides' cannot be 0"));
  EXPECT_THAT(refusal(start + "b,8,8,3,3,2.5,4,1,"), HasSubstr("'Channels' cannot be 2.5"));
  EXPECT_THAT(refusal(start + "b,2,8,3,3,2,4,1,"), HasSubstr("larger than its 2 x 8 input"));
  EXPECT_THAT(refusal(start + "b,8,8,3"), HasSubstr("ends before its 'Filter Width'"));
  EXPECT_THAT(refusal(start + "b"), HasSubstr("ends before"));
  EXPECT_THAT(refusal(conv_header + "\nb,8,8,3"), HasSubstr("ends before"));
  EXPECT_THAT(refusal(start + "b,1e9,1e9,1,1,1e9,1e9,1,"),
              AllOf(HasSubstr("net.csv:3"), HasSubstr("too large")));
  EXPECT_THAT(refusal("g,1e12,1e12,1e12"), HasSubstr("too large"));
  EXPECT_THAT(refusal("g,1,99999999999999999999,1"), HasSubstr("'N' cannot be"));
  for (const char* foreign : {"", "Layer,M,N,K,\n", "time,prompt,output\n0.5,10,20\n"})
    EXPECT_THAT(refusal(foreign), HasSubstr("has no layers"));
}

}  // namespace
}  // namespace tcosim::test
