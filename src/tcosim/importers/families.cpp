#include "tcosim/importers/families.hpp"

#include <array>

namespace tcosim {
namespace {

// With no traits, a family is a decoder with RMS norms, rotary embeddings, a gated MLP and no biases.
//
//   encoder, encoder_decoder, vision    what it is instead; a vision model is an encoder of patches
//   classic                             layer norms, and an MLP of two matrices
//   biases, qkv_bias, mlp_bias          on all products, or only on those
//   positions, no_rope                  a learned table of positions, or neither that nor rotation
//   qk_norm, post_norms, embedding_norm further norms; no_final_norm for one fewer
//   windows, switched_windows           `sliding_window` holds, or does if `use_sliding_window` says so
//   latent, gated_attention, sinks      kinds of attention
//   experts                             a mixture; shared_expert has one that no key mentions, and
//                                       weighted_shared a gate on it
//   pooler                              an encoder's first token is projected
//   spare_positions                     its table has two rows more than its context
//   dropout                             it trains with dropout
constexpr auto table = std::to_array<Family>({
    {"llama granite"},
    {"mistral", "windows", "num_key_value_heads=8,sliding_window=4096"},
    {"mixtral", "windows experts", "num_key_value_heads=8,num_local_experts=8,num_experts_per_tok=2"},
    {"phi3", "windows"},
    {"qwen2 qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text", "qkv_bias switched_windows",
     "num_key_value_heads=32,sliding_window=4096,max_window_layers=28"},
    {"qwen2_moe", "qkv_bias switched_windows experts weighted_shared",
     "sliding_window=4096,max_window_layers=28"},
    {"qwen3 qwen3_vl_text", "qk_norm switched_windows",
     "num_key_value_heads=32,head_dim=128,sliding_window=4096,max_window_layers=28"},
    {"qwen3_moe", "qk_norm switched_windows experts", "num_key_value_heads=4,sliding_window=4096"},
    {"qwen3_5 qwen3_5_text", "qk_norm gated_attention", "head_dim=256,full_attention_interval=4"},
    {"qwen3_5_moe qwen3_5_moe_text qwen3_next", "qk_norm gated_attention experts weighted_shared",
     "head_dim=256,full_attention_interval=4"},
    {"gemma", "", "head_dim=256,tie_word_embeddings=true,hidden_act=gelu"},
    {"gemma2", "post_norms windows",
     "head_dim=256,num_key_value_heads=4,tie_word_embeddings=true,sliding_window=4096,sliding_window_pattern="
     "2,"
     "hidden_act=gelu"},
    {"gemma3 gemma3_text", "post_norms qk_norm windows",
     "head_dim=256,num_attention_heads=8,num_key_value_heads=4,vocab_size=262208,tie_word_embeddings=true,"
     "sliding_window=4096,sliding_window_pattern=6,hidden_act=gelu"},
    {"llama4 llama4_text", "experts shared_expert",
     "head_dim=128,num_key_value_heads=8,attention_chunk_size=8192,no_rope_layer_interval=4"},
    {"gpt_oss", "experts mlp_bias sinks windows",
     "head_dim=64,attention_bias=true,sliding_window=128,sliding_window_pattern=2"},
    {"deepseek_v2 deepseek_v3 kimi_k2", "latent experts"},
    {"gpt2", "classic biases positions dropout",
     "tie_word_embeddings=true,hidden_act=gelu,max_position_embeddings=1024,vocab_size=50257"},
    {"gpt_neox", "classic biases", "use_parallel_residual=true,hidden_act=gelu"},
    {"opt", "classic biases positions spare_positions dropout",
     "tie_word_embeddings=true,hidden_act=relu,max_position_embeddings=2048"},
    {"bloom", "classic biases no_rope embedding_norm", "tie_word_embeddings=true,hidden_act=gelu"},
    {"falcon", "classic", "tie_word_embeddings=true,hidden_act=gelu,multi_query=true,parallel_attn=true"},
    {"bert roberta xlm-roberta",
     "encoder classic biases positions embedding_norm no_final_norm pooler dropout",
     "hidden_act=gelu,max_position_embeddings=512,type_vocab_size=2"},
    {"vit", "vision classic biases pooler", "hidden_act=gelu,image_size=224,patch_size=16,num_channels=3"},
    {"clip_vision_model", "vision classic biases embedding_norm",
     "hidden_act=gelu,image_size=224,patch_size=32,num_channels=3,projection_dim=512"},
    {"t5", "encoder_decoder no_rope dropout",
     "tie_word_embeddings=true,head_dim=64,feed_forward_proj=relu,relative_attention_num_buckets=32"},
    {"mt5", "encoder_decoder no_rope dropout",
     "head_dim=64,feed_forward_proj=gated-gelu,relative_attention_num_buckets=32"},
});

}  // namespace

std::span<const Family> families() { return table; }

}  // namespace tcosim
