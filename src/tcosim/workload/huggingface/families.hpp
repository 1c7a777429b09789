#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::workload {

/// The blocks of which a family's layers may be made.
enum class BlockKind : std::uint8_t {
  Attention,
  LatentAttention,
  CompressedAttention,
  GatedDelta,
  KimiDelta,
  Mamba2,
  Mlp,
  Moe,
  JointAttention,
  CrossAttention
};
constexpr auto names_of(BlockKind /*unused*/) {
  return name_list("attention", "latent_attention", "compressed_attention", "gated_delta", "kimi_delta",
                   "mamba2", "mlp", "moe", "joint_attention", "cross_attention");
}

/// A model family: what its classes in transformers or diffusers do, which a `config.json` does not state. It
/// is a file of `models/families/`, or a user's. docs/models.md describes the format.
struct Family {
  using Words = std::set<std::string, std::less<>>;
  using Names = std::map<std::string, std::vector<std::string>, std::less<>>;

  std::string name;
  /// The values of `model_type` that it is for, in lower case.
  Words types;
  std::set<BlockKind> blocks;
  Words features;
  /// Every key that it reads, with its default; that is empty for null.
  std::map<std::string, std::string, std::less<>> keys;
  /// What its configs call a key, where that is not one of the usual names.
  Names spellings;
  /// Keys of its configs that change no size and no work.
  Words ignores;
  /// The names of its checkpoints' matrices.
  Names modules;
  /// For a multimodal model: the families of its language model and its vision tower, where the config names
  /// none, and the width of each matmul between them.
  std::string text;
  std::string tower;
  std::vector<std::string> projector;

  /// The names under which a config may give this key. A dot leads into a nested map.
  std::vector<std::string> spellings_of(std::string_view key) const;
};

/// The words that `features` may list.
const std::vector<std::string>& family_features();

/// The families of the catalogue.
const std::vector<Family>& families();
/// The one that is for this `model_type`, or null.
const Family* family_of_type(std::string_view type);
Family parse_family(const SourceFile& file);

}  // namespace tcosim::workload
