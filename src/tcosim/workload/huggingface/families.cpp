#include "tcosim/workload/huggingface/families.hpp"

#include <array>

namespace tcosim::workload {
namespace {

// With no traits, a family is a decoder with RMSNorm, RoPE, a gated MLP and no biases. The traits are:
//
//   encoder, encoder_decoder, vision  the architecture, if not a decoder; `vision` is an encoder of patches
//   classic                           LayerNorm, and an ungated MLP of two matrices
//   biases, qkv_bias, mlp_bias        biases on all matmuls, only on QKV, or only on the MLP
//   expert_biases                     biases on the experts and the router
//   positions, no_rope                learned position embeddings; or neither those nor RoPE
//   qk_norm, post_norms               extra norms on queries and keys, or on each block's output
//   embedding_norm, no_final_norm     a norm after the embedding; no norm after the last layer
//   windows, switched_windows         `sliding_window` applies always, or only with `use_sliding_window`
//   alternate_windows                 even layers below `max_window_layers` slide, not all layers from it on
//   latent, sinks                     MLA; attention sinks
//   experts                           MoE layers
//   shared_expert, weighted_shared    a shared expert that no key mentions; a gate on the shared expert
//   pooler                            an encoder's first token is projected
//   spare_positions                   the position table has two rows more than the context length
//   inner_tying                       only `text_config` can tie the embeddings
//   dropout                           training uses dropout
//
// The defaults are those of the configuration classes in transformers 5.17, in the canonical spellings of
// config_reader.cpp. tests/workload/huggingface/fixtures/generate.py checks them against transformers itself.
constexpr auto table = std::to_array<Family>({
    {"llama granite", "",
     "hidden_size=4096 num_hidden_layers=32 num_attention_heads=32 intermediate_size=11008 "
     "vocab_size=32000 max_position_embeddings=2048 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads head_dim attention_bias mlp_bias"},
    {"mistral", "windows",
     "hidden_size=4096 num_hidden_layers=32 num_attention_heads=32 intermediate_size=14336 "
     "vocab_size=32000 max_position_embeddings=131072 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=8 head_dim sliding_window=4096 layer_types"},
    {"mixtral", "windows experts",
     "hidden_size=4096 num_hidden_layers=32 num_attention_heads=32 intermediate_size=14336 "
     "vocab_size=32000 max_position_embeddings=131072 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=8 head_dim sliding_window num_local_experts=8 num_experts_per_tok=2",
     "mixtral"},
    {"phi3", "windows",
     "hidden_size=3072 num_hidden_layers=32 num_attention_heads=32 intermediate_size=8192 vocab_size=32064 "
     "max_position_embeddings=4096 hidden_act=silu tie_word_embeddings num_key_value_heads head_dim "
     "sliding_window partial_rotary_factor",
     "phi3"},
    {"qwen2", "qkv_bias switched_windows",
     "hidden_size=4096 num_hidden_layers=32 num_attention_heads=32 intermediate_size=22016 "
     "vocab_size=151936 max_position_embeddings=32768 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=32 head_dim use_sliding_window sliding_window=4096 max_window_layers=28 "
     "layer_types"},
    {"qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text", "qkv_bias switched_windows",
     "hidden_size=8192 num_hidden_layers=80 num_attention_heads=64 intermediate_size=29568 "
     "vocab_size=152064 max_position_embeddings=32768 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=8 use_sliding_window sliding_window=4096 max_window_layers=80 layer_types"},
    {"qwen2_moe", "switched_windows alternate_windows experts weighted_shared",
     "hidden_size=2048 num_hidden_layers=24 num_attention_heads=16 intermediate_size=5632 "
     "vocab_size=151936 max_position_embeddings=32768 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=16 head_dim qkv_bias=true use_sliding_window sliding_window=4096 "
     "max_window_layers=28 layer_types num_local_experts=60 num_experts_per_tok=4 "
     "moe_intermediate_size=1408 shared_expert_intermediate_size=5632 decoder_sparse_step mlp_only_layers"},
    {"qwen3", "qk_norm switched_windows",
     "hidden_size=4096 num_hidden_layers=32 num_attention_heads=32 intermediate_size=22016 "
     "vocab_size=151936 max_position_embeddings=32768 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=32 head_dim=128 attention_bias use_sliding_window sliding_window=4096 "
     "max_window_layers=28 layer_types"},
    {"qwen3_vl_text", "qk_norm",
     "hidden_size=4096 num_hidden_layers=32 num_attention_heads=32 intermediate_size=22016 "
     "vocab_size=151936 max_position_embeddings=128000 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=32 head_dim=128 attention_bias"},
    {"qwen3_moe", "qk_norm switched_windows experts",
     "hidden_size=2048 num_hidden_layers=24 num_attention_heads=32 intermediate_size=6144 "
     "vocab_size=151936 max_position_embeddings=32768 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=4 head_dim attention_bias use_sliding_window sliding_window=4096 "
     "num_local_experts=128 num_experts_per_tok=8 moe_intermediate_size=768 decoder_sparse_step "
     "mlp_only_layers"},
    {"qwen3_5 qwen3_5_text", "qk_norm",
     "hidden_size=4096 num_hidden_layers=32 num_attention_heads=16 intermediate_size=12288 "
     "vocab_size=248320 max_position_embeddings=32768 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=4 head_dim=256 attention_bias attn_output_gate=true partial_rotary_factor=0.25 "
     "layer_types full_attention_interval=4 linear_conv_kernel_dim=4 linear_key_head_dim=128 "
     "linear_value_head_dim=128 linear_num_key_heads=16 linear_num_value_heads=32"},
    {"qwen3_5_moe qwen3_5_moe_text", "qk_norm experts weighted_shared",
     "hidden_size=2048 num_hidden_layers=40 num_attention_heads=16 intermediate_size vocab_size=248320 "
     "max_position_embeddings=32768 hidden_act=silu tie_word_embeddings num_key_value_heads=2 head_dim=256 "
     "attention_bias attn_output_gate=true partial_rotary_factor=0.25 layer_types "
     "full_attention_interval=4 linear_conv_kernel_dim=4 linear_key_head_dim=128 linear_value_head_dim=128 "
     "linear_num_key_heads=16 linear_num_value_heads=32 num_local_experts=256 num_experts_per_tok=8 "
     "moe_intermediate_size=512 shared_expert_intermediate_size=512"},
    {"qwen3_next", "qk_norm experts weighted_shared",
     "hidden_size=2048 num_hidden_layers=48 num_attention_heads=16 intermediate_size=5632 "
     "vocab_size=151936 max_position_embeddings=32768 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=2 head_dim=256 attention_bias attn_output_gate=true partial_rotary_factor=0.25 "
     "layer_types full_attention_interval=4 linear_conv_kernel_dim=4 linear_key_head_dim=128 "
     "linear_value_head_dim=128 linear_num_key_heads=16 linear_num_value_heads=32 num_local_experts=512 "
     "num_experts_per_tok=10 moe_intermediate_size=512 shared_expert_intermediate_size=512 "
     "decoder_sparse_step mlp_only_layers",
     "qwen3_next"},
    {"gemma", "",
     "hidden_size=3072 num_hidden_layers=28 num_attention_heads=16 intermediate_size=24576 "
     "vocab_size=256000 max_position_embeddings=8192 hidden_act=gelu tie_word_embeddings=true "
     "hidden_activation head_dim=256 attention_bias num_key_value_heads=16"},
    {"gemma2", "post_norms windows",
     "hidden_size=2304 num_hidden_layers=26 num_attention_heads=8 intermediate_size=9216 vocab_size=256000 "
     "max_position_embeddings=8192 hidden_act=gelu tie_word_embeddings=true hidden_activation head_dim=256 "
     "attention_bias num_key_value_heads=4 sliding_window=4096 sliding_window_pattern=2 layer_types"},
    {"gemma3 gemma3_text", "post_norms qk_norm windows",
     "hidden_size=2304 num_hidden_layers=26 num_attention_heads=8 intermediate_size=9216 vocab_size=262208 "
     "max_position_embeddings=131072 hidden_act=gelu tie_word_embeddings=true hidden_activation "
     "head_dim=256 attention_bias num_key_value_heads=4 sliding_window=4096 sliding_window_pattern=6 "
     "layer_types"},
    {"llama4 llama4_text", "experts shared_expert inner_tying",
     "hidden_size=5120 num_hidden_layers=48 num_attention_heads=40 intermediate_size=8192 "
     "vocab_size=202048 max_position_embeddings=131072 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=8 head_dim=128 attention_bias intermediate_size_mlp=16384 num_local_experts=16 "
     "num_experts_per_tok=1 moe_layers decoder_sparse_step attention_chunk_size=8192 no_rope_layers "
     "no_rope_layer_interval=4 layer_types",
     "llama4"},
    {"gpt_oss", "experts expert_biases sinks windows",
     "hidden_size=2880 num_hidden_layers=36 num_attention_heads=64 intermediate_size=2880 "
     "vocab_size=201088 max_position_embeddings=131072 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads=8 head_dim=64 attention_bias=true sliding_window=128 sliding_window_pattern=2 "
     "layer_types num_local_experts=128 num_experts_per_tok=4",
     "gpt_oss"},
    {"deepseek_v2", "latent experts",
     "hidden_size=4096 num_hidden_layers=32 num_attention_heads=32 intermediate_size=11008 "
     "vocab_size=102400 max_position_embeddings=2048 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads head_dim attention_bias q_lora_rank=1536 kv_lora_rank=512 qk_nope_head_dim=128 "
     "qk_rope_head_dim=64 v_head_dim=128 moe_layer_freq mlp_bias first_k_dense_replace n_shared_experts=2 "
     "num_local_experts=64 num_experts_per_tok moe_intermediate_size=1407",
     "deepseek"},
    {"deepseek_v3 kimi_k2", "latent experts",
     "hidden_size=7168 num_hidden_layers=61 num_attention_heads=128 intermediate_size=18432 "
     "vocab_size=129280 max_position_embeddings=4096 hidden_act=silu tie_word_embeddings "
     "num_key_value_heads head_dim attention_bias q_lora_rank=1536 kv_lora_rank=512 qk_nope_head_dim=128 "
     "qk_rope_head_dim=64 v_head_dim=128 moe_layer_freq first_k_dense_replace=3 n_shared_experts=1 "
     "num_local_experts=256 num_experts_per_tok=8 moe_intermediate_size=2048",
     "deepseek"},
    {"gpt2", "classic biases positions dropout",
     "hidden_size=768 num_hidden_layers=12 num_attention_heads=12 intermediate_size vocab_size=50257 "
     "max_position_embeddings=1024 hidden_act=gelu tie_word_embeddings=true",
     "gpt2"},
    {"gpt_neox", "classic mlp_bias",
     "hidden_size=6144 num_hidden_layers=44 num_attention_heads=64 intermediate_size=24576 "
     "vocab_size=50432 max_position_embeddings=2048 hidden_act=gelu tie_word_embeddings "
     "attention_bias=true use_parallel_residual=true partial_rotary_factor=0.25",
     "gpt_neox"},
    {"opt", "classic positions spare_positions dropout",
     "hidden_size=768 num_hidden_layers=12 num_attention_heads=12 intermediate_size=3072 vocab_size=50272 "
     "max_position_embeddings=2048 hidden_act=relu tie_word_embeddings=true enable_bias=true "
     "do_layer_norm_before=true _remove_final_layer_norm layer_norm_elementwise_affine=true "
     "word_embed_proj_dim",
     "opt"},
    {"bloom", "classic biases no_rope embedding_norm",
     "hidden_size=64 num_hidden_layers=2 num_attention_heads=8 intermediate_size vocab_size=250880 "
     "max_position_embeddings hidden_act=gelu tie_word_embeddings=true",
     "bloom"},
    {"falcon", "classic",
     "hidden_size=4544 num_hidden_layers=32 num_attention_heads=71 intermediate_size vocab_size=65024 "
     "max_position_embeddings=2048 hidden_act=gelu tie_word_embeddings=true num_key_value_heads "
     "bias multi_query=true parallel_attn=true new_decoder_architecture num_ln_in_parallel_attn "
     "alibi",
     "bloom"},
    {"bert xlm-roberta", "encoder classic biases positions embedding_norm no_final_norm pooler dropout",
     "hidden_size=768 num_hidden_layers=12 num_attention_heads=12 intermediate_size=3072 vocab_size=30522 "
     "max_position_embeddings=512 hidden_act=gelu tie_word_embeddings=true type_vocab_size=2",
     "bert"},
    {"roberta", "encoder classic biases positions embedding_norm no_final_norm pooler dropout",
     "hidden_size=768 num_hidden_layers=12 num_attention_heads=12 intermediate_size=3072 vocab_size=50265 "
     "max_position_embeddings=512 hidden_act=gelu tie_word_embeddings=true type_vocab_size=2",
     "bert"},
    {"vit", "vision classic biases pooler",
     "hidden_size=768 num_hidden_layers=12 num_attention_heads=12 intermediate_size=3072 hidden_act=gelu "
     "image_size=224 patch_size=16 num_channels=3 qkv_bias=true pooler_output_size head_dim",
     "vit"},
    {"clip_vision_model", "vision classic biases embedding_norm",
     "hidden_size=768 num_hidden_layers=12 num_attention_heads=12 intermediate_size=3072 hidden_act=gelu "
     "image_size=224 patch_size=32 num_channels=3 projection_dim=512",
     "clip"},
    {"t5", "encoder_decoder no_rope dropout",
     "hidden_size=512 num_hidden_layers=6 num_attention_heads=8 intermediate_size=2048 vocab_size=32128 "
     "max_position_embeddings tie_word_embeddings=true head_dim=64 num_decoder_layers "
     "feed_forward_proj=relu relative_attention_num_buckets=32 scale_decoder_outputs",
     "t5"},
    {"mt5", "encoder_decoder no_rope dropout",
     "hidden_size=512 num_hidden_layers=8 num_attention_heads=6 intermediate_size=1024 vocab_size=250112 "
     "max_position_embeddings tie_word_embeddings=true head_dim=64 num_decoder_layers "
     "feed_forward_proj=gated-gelu relative_attention_num_buckets=32",
     "t5"},
});

}  // namespace

std::span<const Family> families() { return table; }

}  // namespace tcosim::workload
