#include "tcosim/study/calibration/kernel_table.hpp"

#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

study::KernelTable table_with(const std::string& text) { return study::parse_kernel_table({"t.csv", text}); }

TEST(KernelTable, NeedsNoChipColumnIfTheChipIsGiven) {
  const study::KernelTable table =
      study::parse_kernel_table({"t.csv", "My tiles\ntile_m,tile_n\n128,64\n64,32\n"},
                                settings("chip=l4,dtype=bf16,m=512,n=512,k=512"));
  ASSERT_EQ(table.calls.size(), 2U);
  EXPECT_EQ(table.calls[1].chip, "l4");
  EXPECT_EQ(table.calls[1].pins.at(1).second, 32);
}

TEST(KernelTable, ColumnsWithDefaultsAreKnownByTheirOtherNames) {
  EXPECT_EQ(table_with("chip,dtype,Batch Size,m,n,k\nl4,bf16,7,2,3,5\n").calls[0].op.macs, 7 * 2 * 3 * 5);
  // A 9 x 9 input with a padding of 1 and a stride of 2 has 5 x 5 outputs.
  const study::KernelTable conv = table_with(
      "chip,dtype,In "
      "Channels,height,width,out-channels,filter_h,filter_w,stride,padding\nl4,bf16,1,9,9,1,3,3,2,1");
  EXPECT_EQ(conv.calls[0].op.macs, 5 * 5 * 3 * 3);
  EXPECT_TRUE(conv.unread.empty());
  EXPECT_THAT(
      describe(table_with("chip,model,concurrency,prompt_tokens,output_tokens,num_gpus,pp\nl4,m,1,1,1,4,2")
                   .calls[0]),
      HasSubstr("chips=4 pipeline_parallel=2 tensor_parallel=2"));
}

TEST(KernelTable, RowsThatAreNoKernelsAreCountedOrRefused) {
  const std::string start = "chip,dtype,m,n,k\nl4,bf16,64,64,64\n";
  const TempFolder folder;
  const Result result = call("predict " + folder.write("t.csv", start + "#l4,bf16,1,1,1\nTotal,,64,64,64\n"));
  EXPECT_THAT(result.err, HasSubstr("2 rows of comments or totals (the first is line 3)"));
  EXPECT_THAT(failure_of([&] { table_with(start + "#REF!,bf16,1,1,1\n"); }),
              AllOf(HasSubstr("t.csv:3:1"), HasSubstr("a spreadsheet's error")));
}

}  // namespace
}  // namespace tcosim::test
