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

}  // namespace

bool names_a_model(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  std::error_code ignored;
  return extension == ".json" || extension == ".onnx" || extension == ".csv" || extension == ".tsv" ||
         std::filesystem::is_directory(path, ignored);
}

Model load_model(const Reference& reference, Axes& axes) {
  const InputPath input = reference.folder / reference.name;
  const std::filesystem::path& path = input.path;
  if (std::error_code ignored; extension_of(path) == ".onnx" && std::filesystem::exists(path, ignored)) {
    input.notice_read();
    return import_onnx(path, axes);
  }
  const SourceFile file = open_source(CatalogueKind::Model, reference);
  const std::string extension = extension_of(file.name);
  if (extension == ".csv" || extension == ".tsv" || extension == ".txt") return parse_topology(file);
  if (hardware::is_scalesim_config(file))
    throw InputError({file.name}, "this appears to be a SCALE-Sim config, which is a chip",
                     "give it to --chip, and its topology here");
  return extension != ".json" && parse_yaml(file).find("operators") != nullptr ? parse_network(file, axes)
                                                                               : parse_hugging_face(file);
}

}  // namespace tcosim::workload
