#pragma once

#include <filesystem>
#include <string>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tcosim/hardware/chip/description.hpp"
#include "tcosim/system/timeline/graph_runner.hpp"

namespace tcosim::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The message of the `Error` that `action` throws.
template <class Error = InputError, class Action>
std::string failure_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

/// The reason, if a check found one.
inline std::string reason_of(const std::optional<Infeasible>& why) { return why ? why->reason : "feasible"; }

/// `a=1,b=2`, or nothing.
Settings settings(const std::string& assignments);

/// The text with the first `from` replaced. Fails the test if there is none.
std::string replaced(std::string text, const std::string& from, const std::string& to);

hardware::ChipDescription chip(const std::string& name, const std::string& changes = "");
/// A machine as a chip whose keys a software's rules can ask about.
hardware::Chip keys_of(const hardware::Machine& machine);
/// A call of the catalogue's kernel, with its schedules.
engine::KernelSequence plan_call(const engine::Backend& backend, const hardware::Machine& machine,
                                 const std::string& operation, const std::string& sizes,
                                 ElementType dtype = ElementType::Bf16, const std::string& pins = "");
/// One operator under its best schedule, with nothing on chip.
system::TimedOperator time_alone(const system::GraphRunner& runner, const workload::Operator& op,
                                 const workload::Numerics& numerics = {});

hardware::Machine machine(const std::string& name, const std::string& changes = "");

/// Chips of round numbers, for counting cycles by hand. At 1 GHz, DRAM moves 100 bytes a cycle after 50
/// cycles, and launching and waiting cost nothing. The first has one plain 16 x 16 array, and the second four
/// SIMT cores.
hardware::Machine toy_systolic(const std::string& changes = "");
hardware::Machine toy_simt(const std::string& changes = "");

kernel::Kernel kernel_from(const std::string& text);

engine::Mapping map_kernel(const kernel::Kernel& kernel, const hardware::Machine& machine,
                           const std::string& sizes, const std::string& schedule = "",
                           const kernel::LoweringOptions& structure = {});

/// Runs the text of a lowered program that states its own sizes and knobs.
engine::Estimate run_program(const std::string& text, const hardware::Machine& machine,
                             const engine::ExecutionOptions& options = {});

/// A folder that lasts as long as the object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  std::string path(const std::string& name = "") const { return (path_ / name).string(); }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

/// Two products with a nonlinearity between them, which the library does not have.
inline constexpr const char* fused_mlp = R"(kernel fused_mlp
type In
size m, width, hidden
tune tile_m tiles m, tile_h tiles hidden
input x: In[m, width]
input up: In[width, hidden]
input down: In[hidden, width]
output y: In[m, width]
grid i < ceil(m / tile_m) {
  tokens = load x[i * tile_m +: tile_m, 0 +: width]
  sum = for h < ceil(hidden / tile_h) carry sum = fill(0, wide(In)[tile_m, width]) {
    inner = relu(dot(tokens, load up[0 +: width, h * tile_h +: tile_h]))
    yield dot(cast(inner, In), load down[h * tile_h +: tile_h, 0 +: width], sum)
  }
  store y[i * tile_m +: tile_m, 0 +: width], cast(sum, In)
}
)";

/// Two of each style, for tests that would take too long on the whole catalogue.
inline constexpr std::array sample_chips{"a100-sxm4-80gb", "h100-sxm5", "tpu-v4i", "tpu-v5e"};

/// Sizes that suit each kernel of the library, and divide by no tile.
struct Case {
  const char* kernel;
  const char* sizes;
};
inline constexpr auto library_cases = std::to_array<Case>({
    {"adam", "m=333,n=5000"},
    {"attention_backward", "batch=2,heads=6,kv_heads=2,q_length=1100,kv_length=1300,head_dim=64,window=700"},
    {"attention_decode", "batch=3,heads=8,kv_heads=2,kv_length=3001,head_dim=64"},
    {"attention_index", "batch=3,q_length=20,heads=20,kv_length=3001,head_dim=64"},
    {"attention_latent", "batch=3,heads=20,kv_length=3001,rank=96,rotary=32"},
    {"attention_linear", "batch=30,length=1001,key_dim=64,value_dim=100"},
    {"attention_prefill", "batch=2,heads=12,kv_heads=4,q_length=1100,kv_length=1300,head_dim=128,window=700"},
    {"attention_sparse", "batch=3,q_length=50,heads=20,kv_length=30001,picks=700,rank=96,rotary=32"},
    {"chain", "m=700,n=3001,inputs=5,vectors=2,steps=3,specials=2"},
    {"compress", "m=333,span=8,n=700"},
    {"conv",
     "batch=3,height=57,width=45,in_channels=70,out_channels=90,filter_h=3,filter_w=5,pad_h=1,stride_w=2,"
     "groups=2"},
    {"delta_rule", "batch=2,heads=12,key_heads=4,length=1001,key_dim=64,value_dim=100"},
    {"depthwise_conv",
     "batch=3,height=56,width=45,in_channels=70,out_channels=70,filter_h=3,filter_w=3,pad_h=1,with_bias=1"},
    {"elementwise", "m=700,n=3001,activation=2"},
    {"gated_activation", "m=333,n=5000"},
    {"gather", "m=777,n=1000,entries=5000"},
    {"gemm", "batch=2,m=300,n=700,k=2100,with_bias=1,with_residual=1,activation=3"},
    {"gemm_decoding", "batch=2,m=30,n=700,k=2100,high_bits=1,with_offsets=1,with_table=1,with_residual=1"},
    {"gemm_grouped", "batch=5,m=30,hot=2,hot_m=150,n=700,k=2100,gated=1,activation=3,with_bias=1"},
    {"gemm_scaled", "batch=2,m=300,n=700,k=2100,block=128,promotes=1,with_bias=1,with_residual=1"},
    {"gemm_sparse", "batch=2,m=300,n=700,k=2104,with_bias=1,activation=3"},
    {"layer_norm", "m=1001,n=5000"},
    {"mad_chain", "chains=3,steps=64,n=70001"},
    {"mix_streams", "m=333,n=3001,streams=5,results=4"},
    {"multiply_24", "n=70001,steps=9"},
    {"multiply_32", "n=70001,steps=9"},
    {"pool", "batch=3,height=57,width=45,channels=70,filter_h=3,filter_w=2,pad_h=1,stride_w=2"},
    {"quantise", "m=1001,n=5000"},
    {"reduce", "m=33,n=1001,inner=300"},
    {"rms_norm", "m=1001,n=5000"},
    {"rope", "tokens=999,heads=10,head_dim=64"},
    {"rowwise_backward", "m=1001,n=5000"},
    {"sample", "m=50,n=70001"},
    {"scatter", "m=777,n=1000,entries=5000"},
    {"softmax", "m=50,n=70001"},
    {"ssm_scan", "batch=2,heads=12,key_heads=4,length=1001,key_dim=64,value_dim=100"},
    {"state_step", "batch=30,heads=12,key_heads=4,length=2,key_dim=64,value_dim=100,corrects=1"},
    {"top_k", "m=333,n=5000,k=50"},
});

}  // namespace tcosim::test
