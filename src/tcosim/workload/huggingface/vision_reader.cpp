#include "tcosim/workload/huggingface/vision_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/workload/huggingface/layer_reader.hpp"

namespace tcosim::workload {
namespace {

constexpr std::int64_t patch_limit = 1 << 10;
constexpr std::int64_t merge_limit = 64;

/// Reads how patches are embedded, and returns the side of one in pixels.
std::int64_t read_patches(ConfigReader& config, Transformer& shape) {
  const std::int64_t patch = config.count("patch_size", patch_limit);
  shape.image = {.patch_values = config.count("num_channels", patch_limit) *
                                 config.count_or("temporal_patch_size", merge_limit, 1) * patch * patch,
                 .other_tokens = config.has("class_token") ? 1 : 0,
                 .has_bias = !shape.embedding_norm};
  return patch;
}

/// Towers that take images of any size round each side to whole tokens, and may have a most.
std::int64_t tokens_at_any_size(ConfigReader& tower, ConfigReader& outer, double pixels_each, double width,
                                double height) {
  if (const auto budget = outer.count_if_set("vision_soft_tokens_per_image", 1 << 20)) {
    // The image is scaled, up or down, to fill the budget.
    const double scale = std::sqrt(*budget / (width * height));
    return std::llround(std::max(1.0, std::floor(width * scale)) * std::max(1.0, std::floor(height * scale)));
  }
  const double longest = std::max(width, height);
  const double scale =
      std::min(1.0, tower.count_or("image_size", image_side_limit, image_side_limit) / longest) / pixels_each;
  return std::max(1LL, std::llround(width * scale)) * std::max(1LL, std::llround(height * scale));
}

/// LLaVA-NeXT's rows and columns of tiles: the grid that keeps most of an image's pixels, and then wastes
/// fewest.
std::array<std::int64_t, 2> best_grid(const Node* stated, std::int64_t tile, double width, double height) {
  std::vector<std::array<std::int64_t, 2>> grids{{1, 2}, {2, 1}, {2, 2}, {3, 1}, {1, 3}};
  if (is_set(stated)) {
    grids.clear();
    for (const Node& grid : stated->children) {
      if (grid.list().size() != 2) throw InputError(grid.where, "a grid needs a height and a width");
      const auto tiles = [&](const Node& side) {
        return ceil_div(
            parse_count({stated->key, side.scalar(), side.where, side.where}, 1, image_side_limit), tile);
      };
      grids.push_back({tiles(grid.children[0]), tiles(grid.children[1])});
    }
  }
  return std::ranges::max(grids, {}, [&](const auto& grid) {
    const double scale = std::min({1.0, grid[0] * tile / height, grid[1] * tile / width});
    return std::pair{std::floor(width * scale) * std::floor(height * scale), -grid[0] * grid[1]};
  });
}

/// The patches of a grid that an image covers, and a token to end each row.
std::int64_t unpadded_tokens(std::int64_t rows, std::int64_t cols, std::int64_t width, std::int64_t height) {
  if (width * rows > height * cols) {
    rows -= (rows - height * cols / width) / 2 * 2;
  } else {
    cols -= (cols - width * rows / height) / 2 * 2;
  }
  return rows * (cols + 1);
}

std::int64_t projector_width(const std::string& word, ConfigReader& tower, std::int64_t own,
                             std::int64_t merged, std::int64_t text) {
  return word == "text"     ? text
         : word == "tower"  ? own
         : word == "merged" ? own * merged
                            : tower.count(word, width_limit);
}

const Family& family_of_tower(const Node& section, const Family& outer) {
  const Node* type = section.find("model_type");
  const Family* stated = is_set(type) ? family_of_type(type->scalar()) : nullptr;
  if (stated != nullptr && stated->features.contains("vision")) return *stated;
  // Some configs repeat the type of the whole model here.
  if (is_set(type) && stated == nullptr && !outer.types.contains(lower_case(type->text)))
    throw InputError(type->where, fmt::format("the vision tower '{}' is not understood", type->text),
                     "leave 'images' out, and count their tokens in the prompt");
  return *family_of_type(outer.tower);
}

}  // namespace

void read_square_image(ConfigReader& config, Transformer& shape) {
  const std::int64_t patch = read_patches(config, shape);
  const std::int64_t side = config.count("image_size", image_side_limit) / patch;
  if (side == 0) throw InputError(config.where("patch_size"), "a patch is larger than the image");
  Transformer::Image image = shape.image.value_or(Transformer::Image{});
  image.patches = side * side;
  shape.image = image;
  shape.positions = image.tokens();
}

Transformer read_tower(const Node& root, const std::optional<Family>& outer, std::int64_t text_width,
                       std::int64_t width, std::int64_t height) {
  const Node* section = root.find("vision_config");
  if (section == nullptr || !section->is_map())
    throw InputError(root.where, "this config has no 'vision_config', so its requests cannot carry 'images'");
  if (!outer || outer->tower.empty())
    throw InputError(section->key_where,
                     "the family of this multimodal model is not known, so neither is how its vision tower "
                     "feeds the language model",
                     "name a 'family' that has a tower, such as llava or qwen3_vl; or leave 'images' out, "
                     "and count their tokens in the prompt");
  const Family& family = family_of_tower(*section, *outer);
  ConfigReader tower(*section, {section, family.name, family});
  ConfigReader whole(root, {&root, outer->name, *outer});
  Transformer shape;
  read_structure(tower, shape);
  const bool takes_any_size = tower.has("any_size");
  if (takes_any_size) {
    read_patches(tower, shape);
    shape.positions = tower.count_or("num_position_embeddings", vocabulary_limit,
                                     2 * tower.count_or("position_embedding_size", vocabulary_limit, 0));
  } else {
    read_square_image(tower, shape);
  }
  Transformer::Image image = shape.image.value_or(Transformer::Image{});
  const std::int64_t side =
      whole.count_or("spatial_merge_size", merge_limit, tower.count_or("spatial_merge_size", merge_limit, 1));
  Transformer::Projector projector{side * side, whole.has("pools")};
  if (takes_any_size) {
    image.patches =
        projector.merged *
        tokens_at_any_size(tower, whole, static_cast<double>(side * tower.count("patch_size", patch_limit)),
                           width, height);
  } else if (whole.reads("image_grid_pinpoints")) {
    const std::int64_t pixels = tower.count("image_size", image_side_limit);
    const auto [down, across] = best_grid(whole.list("image_grid_pinpoints"), pixels, width, height);
    const std::int64_t patches = pixels / tower.count("patch_size", patch_limit);
    image.crops = down * across + 1;
    projector.tokens = image.patches + unpadded_tokens(down * patches, across * patches, width, height);
  } else if (const auto most = whole.count_if_set("max_tiles", patch_limit)) {
    // A large image is cut into tiles, and also shown whole in one more.
    const std::int64_t pixels = tower.count("image_size", image_side_limit);
    const std::int64_t tiles = std::min(*most, ceil_div(width, pixels) * ceil_div(height, pixels));
    image.crops = tiles > 1 ? tiles + 1 : 1;
  }
  if (const auto tokens = whole.count_if_set("mm_tokens_per_image", image.patches))
    projector.merged = image.patches / *tokens;
  if (projector.merged > image.patches)
    throw InputError(tower.where("patch_size"), "an image has fewer patches than one token takes");
  for (const std::string& word : outer->projector)
    projector.widths.push_back(projector_width(word, tower, shape.width, projector.merged, text_width));
  if (tower.reads("deepstack_visual_indexes"))
    projector.copies += tower.list("deepstack_visual_indexes") != nullptr
                            ? std::ssize(tower.list("deepstack_visual_indexes")->children)
                            : 3;
  shape.image = image;
  shape.projector = std::move(projector);
  // Checkpoints leave their towers unquantised.
  Quantisation none;
  const ModuleNames modules(family.modules, false, false);
  shape.encoder = LayerReader(tower, shape, none, modules).stack(count_layers(tower), Stack::Main);
  return shape;
}

}  // namespace tcosim::workload
