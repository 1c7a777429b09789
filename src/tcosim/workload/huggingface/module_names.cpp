#include "tcosim/workload/huggingface/module_names.hpp"

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::workload {
namespace {

/// Each layout lists `part=name|other name` for the parts in which it differs from the first layout, llama.
constexpr auto layouts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"llama",
     "root=model layers=layers table=embed_tokens head=lm_head query=self_attn.q_proj key=self_attn.k_proj "
     "value=self_attn.v_proj output=self_attn.o_proj gate=mlp.gate_proj up=mlp.up_proj down=mlp.down_proj "
     "moe=mlp router=mlp.gate expert_gate=gate_proj expert_up=up_proj expert_down=down_proj "
     "shared_gate=mlp.shared_expert.gate_proj shared_up=mlp.shared_expert.up_proj "
     "shared_down=mlp.shared_expert.down_proj linear_query=linear_attn.in_proj_qkv "
     "linear_gate=linear_attn.in_proj_z linear_beta=linear_attn.in_proj_b linear_decay=linear_attn.in_proj_a "
     "linear_output=linear_attn.out_proj"},
    {"mixtral",
     "moe=block_sparse_moe router=block_sparse_moe.gate expert_gate=w1 expert_up=w3 expert_down=w2"},
    {"phi3",
     "query=self_attn.qkv_proj key=self_attn.qkv_proj value=self_attn.qkv_proj gate=mlp.gate_up_proj "
     "up=mlp.gate_up_proj"},
    {"qwen3_next",
     "linear_query=linear_attn.in_proj_qkvz linear_gate=linear_attn.in_proj_qkvz "
     "linear_beta=linear_attn.in_proj_ba linear_decay=linear_attn.in_proj_ba"},
    {"llama4",
     "gate=feed_forward.gate_proj up=feed_forward.up_proj down=feed_forward.down_proj moe=feed_forward "
     "router=feed_forward.router shared_gate=feed_forward.shared_expert.gate_proj "
     "shared_up=feed_forward.shared_expert.up_proj shared_down=feed_forward.shared_expert.down_proj "
     "stacked_gate=gate_up_proj stacked_up=gate_up_proj stacked_down=down_proj"},
    {"gpt_oss", "router=mlp.router stacked_gate=gate_up_proj stacked_up=gate_up_proj stacked_down=down_proj"},
    {"deepseek",
     "query=self_attn.q_b_proj|self_attn.q_proj query_down=self_attn.q_a_proj "
     "kv_down=self_attn.kv_a_proj_with_mqa kv_up=self_attn.kv_b_proj "
     "shared_gate=mlp.shared_experts.gate_proj "
     "shared_up=mlp.shared_experts.up_proj shared_down=mlp.shared_experts.down_proj"},
    {"gpt2",
     "root=transformer layers=h table=wte query=attn.c_attn key=attn.c_attn value=attn.c_attn "
     "output=attn.c_proj up=mlp.c_fc down=mlp.c_proj"},
    {"gpt_neox",
     "root=gpt_neox table=embed_in head=embed_out|lm_head query=attention.query_key_value "
     "key=attention.query_key_value value=attention.query_key_value output=attention.dense "
     "up=mlp.dense_h_to_4h down=mlp.dense_4h_to_h"},
    {"opt", "layers=decoder.layers table=decoder.embed_tokens output=self_attn.out_proj up=fc1 down=fc2"},
    {"bloom",
     "root=transformer layers=h table=word_embeddings query=self_attention.query_key_value "
     "key=self_attention.query_key_value value=self_attention.query_key_value output=self_attention.dense "
     "up=mlp.dense_h_to_4h down=mlp.dense_4h_to_h"},
    {"bert",
     "root=bert|roberta layers=encoder.layer table=embeddings.word_embeddings "
     "head=cls.predictions.decoder|lm_head.decoder query=attention.self.query key=attention.self.key "
     "value=attention.self.value output=attention.output.dense up=intermediate.dense down=output.dense"},
    {"vit",
     "root=vit layers=encoder.layer query=attention.attention.query key=attention.attention.key "
     "value=attention.attention.value output=attention.output.dense up=intermediate.dense down=output.dense"},
    {"clip", "root=vision_model layers=encoder.layers output=self_attn.out_proj up=mlp.fc1 down=mlp.fc2"},
    {"t5",
     "root= layers=encoder.block table=shared query=layer.0.SelfAttention.q key=layer.0.SelfAttention.k "
     "value=layer.0.SelfAttention.v output=layer.0.SelfAttention.o gate=layer.1.DenseReluDense.wi_0 "
     "up=layer.1.DenseReluDense.wi_1|layer.1.DenseReluDense.wi down=layer.1.DenseReluDense.wo "
     "decoder_layers=decoder.block decoder_gate=layer.2.DenseReluDense.wi_0 "
     "decoder_up=layer.2.DenseReluDense.wi_1|layer.2.DenseReluDense.wi "
     "decoder_down=layer.2.DenseReluDense.wo "
     "cross_query=layer.1.EncDecAttention.q cross_key=layer.1.EncDecAttention.k "
     "cross_value=layer.1.EncDecAttention.v cross_output=layer.1.EncDecAttention.o"},
});

}  // namespace

ModuleNames::ModuleNames(std::string_view layout, bool is_nested, bool is_bare) : is_nested_(is_nested) {
  for (const auto& [name, entries] : layouts) {
    if (name != layout && name != layouts.front().first) continue;
    for (const std::string& entry : split(entries, ' ')) {
      const std::size_t sign = entry.find('=');
      parts_[entry.substr(0, sign)] = split(entry.substr(sign + 1), '|');
    }
  }
  for (const std::string& root : part("root"))
    if (!root.empty()) roots_.push_back(root + ".");
  if (is_nested) roots_.insert(roots_.end(), {"language_model.model.", "model.language_model."});
  if (is_bare || roots_.empty()) roots_.emplace_back();
}

ModuleNames::Names ModuleNames::table() const {
  Names names;
  for (const std::string& root : roots_) names.push_back(root + part("table").front());
  return names;
}

ModuleNames::Names ModuleNames::head() const {
  Names names = part("head");
  if (is_nested_) names.push_back("language_model." + names.front());
  return names;
}

ModuleNames::Names ModuleNames::in_layer(const Layer& layer, const Names& modules) const {
  const std::string& layers = part(layer.stack == Stack::Main ? "layers" : "decoder_layers").front();
  Names names;
  for (const std::string& root : roots_)
    for (const std::string& module : modules)
      names.push_back(fmt::format("{}{}.{}.{}", root, layers, layer.index, module));
  return names;
}

ModuleNames::Names ModuleNames::matrix(const Layer& layer, Matrix matrix) const {
  const std::string special =
      fmt::format("{}_{}", layer.is_linear_attention ? "linear" : "decoder", name_of(matrix));
  const bool is_special = layer.is_linear_attention || layer.stack == Stack::CrossDecoder;
  return in_layer(layer, part(is_special && parts_.contains(special) ? special : name_of(matrix)));
}

ModuleNames::Names ModuleNames::expert(const Layer& layer, Matrix matrix, std::int64_t expert,
                                       bool is_mlx) const {
  const std::string role(name_of(matrix));
  const std::string experts = part("moe").front() + ".experts";
  Names modules{fmt::format("{}.{}.{}", experts, expert, part("expert_" + role).front()), experts};
  if (parts_.contains("stacked_" + role)) modules.push_back(experts + "." + part("stacked_" + role).front());
  if (is_mlx)
    modules.insert(modules.end(), {fmt::format("{}.switch_mlp.{}_proj", part("moe").front(), role),
                                   fmt::format("{}.{}_proj", experts, role)});
  return in_layer(layer, modules);
}

}  // namespace tcosim::workload
