#include "fuzz/readers.hpp"

#include <random>

#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

std::string lowered(const std::string& kernel) { return call("kernel " + kernel + " --emit lowered").out; }

std::string fixture(const std::string& path) { return read_file(TCOSIM_SOURCE_DIR "/" + path).text; }

/// They also seed `tools/fuzz`.
std::vector<std::pair<std::string, std::string>> samples() {
  std::vector<std::pair<std::string, std::string>> all{
      {"tile", fused_mlp},
      {"ttir", fixture("tests/kernel/triton/fixtures/softmax.ttir")},
      {"quantity", "1234.5 GB/s"},
      {"quantity", "$0.08/kWh"},
      {"quantity", "11/16/2023 6:17:03.5 PM"},
      {"csv", "chip,dtype,m,n,k,measured_us\nl4,bf16,64,\"1,024\",32,4.5\n"},
      {"csv", "Layer,H,W,R,S,C,K,Stride,\nconv,14,14,3,3,8,16,2,\n"},
      {"csv",
       "timestamp,prompt_tokens,output_tokens\n2023-11-16 18:17:03.97,12,5\n2023-11-16 18:17:04,7,9\n"},
      {"csv",
       "chip,dtype,tokens,hidden,inter,experts,top_k,weights,routing,measured_us\nb200,fp8,64,512,256,8,2,"
       "mxfp4,power_law_1.2,40\n"},
      {"csv",
       "chip,dtype,phase,heads,q_len,kv_len,kv_rank,rope_dim,qk_dim,v_dim\nb200,bf16,decode,16,1,512,512,64,"
       "192,128\n"},
      {"csv", "chip,dtype,op,ranks,tokens,hidden,top_k,experts\nb200,fp8,dispatch,8,64,512,2,16\n"},
      {"csv", "chip,model,chips,batch,sequence,tp,measured_step_s\nl40s,llama-3.2-1b,2,8,512,2,0.4\n"},
      {"jsonl", R"({"timestamp": 0, "input_length": 1024, "output_length": 3, "hash_ids": [7, 2]}
{"timestamp": 5000, "input_length": 1500, "output_length": 1, "hash_ids": [7, 2, 4]})"},
      {"jsonl",
       R"({"request_rate": 4.0, "input_lens": [10, 20], "output_lens": [2, 3], "start_times": [9.5, 8]})"},
      {"jsonl", fixture("tests/releases/0.2/bench.json")},
      {"cfg",
       "[architecture_presets]\nArrayHeight: 8\nArrayWidth: 16\nIfmapSramSzkB: 64\nFilterSramSzkB: "
       "64\nOfmapSramSzkB: 32\nDataflow: os\nBandwidth: 10\n"},
      {"yaml", fixture("configs/models/lstm.yaml")},
      {"yaml", "base: tpu-v5e\nclock: {estimate: 1 GHz, range: [0.9 GHz, 1.2 GHz]}\n"},
      {"study", fixture("configs/studies/build-or-buy.yaml")},
      {"software", fixture("models/software/vllm.yaml")},
      {"keys", fixture("configs/datacenters/colocation.yaml")},
      {"keys", fixture("models/setups/serve-vllm.yaml")},
      {"keys", fixture("models/processes/5nm.yaml")},
      {"keys", fixture("models/memories/hbm3.yaml")},
      {"keys", fixture("models/technology/default.yaml")},
      {"quantisation",
       R"({"quantization": {"quant_algo": "FP8", "kv_cache_quant_algo": "FP8", "exclude_modules": ["lm_head", "model.layers.0*"]}})"},
      {"family", fixture("models/families/nemotron_h.yaml")},
      {"json", fixture("configs/models/deepseek-v4-flash.json")},
      {"json", fixture("configs/models/flux.1-dev.json")},
      {"json", fixture("configs/models/gpt-oss-120b.json")}};
  for (const char* chip : {"tpu-v5e", "h100-sxm5"})
    for (const char* kernel : {"gemm --arg m=512,n=512,k=4096", "softmax --arg m=64,n=512", "mad_chain"})
      all.emplace_back("lowered", lowered(fmt::format("{} --chip {}", kernel, chip)));
  return all;
}

TEST(FuzzedReaders, TakeTheirSamplesAndSurviveTheirMutants) {
  const TempFolder folder;
  std::mt19937 random(1);
  for (const auto& [name, text] : samples()) {
    folder.write("sample." + name, text);
    const FuzzedReader& reader = *std::ranges::find(fuzzed_readers(), name, &FuzzedReader::name);
    ASSERT_TRUE(reader.survive(text)) << text;
    for (int i = 0; i < 40; ++i) {
      std::string mutant = text;
      mutant.replace(random() % text.size(), random() % 4,
                     text.substr(random() % text.size(), random() % 12));
      EXPECT_NO_THROW(reader.survive(mutant)) << mutant;
    }
  }
}

}  // namespace
}  // namespace tcosim::test
