#include "tcosim/importers/any_model.hpp"

#include "tcosim/base/yaml.hpp"
#include "tcosim/importers/hugging_face.hpp"
#include "tcosim/importers/scalesim.hpp"

namespace tcosim {
namespace {

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

}  // namespace

bool names_a_model(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  std::error_code ignored;
  return extension == ".json" || extension == ".onnx" || extension == ".csv" || extension == ".tsv" ||
         std::filesystem::is_directory(path, ignored);
}

Model load_model(const Reference& reference, Axes& /*axes*/) {
  const SourceFile file = open_source(Shelf::Model, reference);
  const std::string extension = extension_of(file.name);
  if (extension == ".csv" || extension == ".tsv" || extension == ".txt") return parse_topology(file);
  return parse_hugging_face(file);
}

}  // namespace tcosim
