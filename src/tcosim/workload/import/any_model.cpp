#include "tcosim/workload/import/any_model.hpp"

#include "tcosim/hardware/chip/scalesim_config.hpp"
#include "tcosim/support/config/yaml.hpp"
#include "tcosim/workload/huggingface/hugging_face.hpp"
#include "tcosim/workload/import/network_yaml.hpp"
#include "tcosim/workload/import/scalesim.hpp"
#include "tcosim/workload/onnx/import.hpp"

namespace tcosim::workload {
namespace {

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

void refuse_family(const ImportOptions& options) {
  if (!options.family.name.empty())
    throw InputError(options.family.where, "only a Hugging Face config has a 'family'");
}

/// A pipeline of Diffusers, or its index, stands for its transformer.
Reference within_pipeline(Reference model) {
  std::filesystem::path folder = model.name;
  if (folder.filename() == "model_index.json") folder = folder.parent_path();
  if (std::error_code ignored;
      !model.name.empty() && !in_catalogue(CatalogueKind::Model, model.name) &&
      std::filesystem::exists((model.folder / (folder / "model_index.json")).path, ignored))
    model.name = (folder / "transformer/config.json").string();
  return model;
}

}  // namespace

bool names_a_model(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  std::error_code ignored;
  return extension == ".json" || extension == ".onnx" || extension == ".csv" || extension == ".tsv" ||
         std::filesystem::is_directory(path, ignored);
}

Model load_model(const Reference& reference, Axes& axes, const ImportOptions& options) {
  const InputPath input = reference.folder / reference.name;
  const std::filesystem::path& path = input.path;
  if (std::error_code ignored; extension_of(path) == ".onnx" && std::filesystem::exists(path, ignored)) {
    input.notice_read();
    refuse_family(options);
    return import_onnx(path, axes, options.serves);
  }
  const SourceFile file = open_source(CatalogueKind::Model, within_pipeline(reference));
  const std::string extension = extension_of(file.name);
  if (extension == ".csv" || extension == ".tsv" || extension == ".txt") {
    refuse_family(options);
    return parse_topology(file);
  }
  if (hardware::is_scalesim_config(file))
    throw InputError({file.name}, "this appears to be a SCALE-Sim config, which is a chip",
                     "give it to --chip, and its topology here");
  if (extension == ".json" || parse_yaml(file).find("operators") == nullptr)
    return parse_hugging_face(file, options);
  refuse_family(options);
  return parse_network(file, axes);
}

}  // namespace tcosim::workload
