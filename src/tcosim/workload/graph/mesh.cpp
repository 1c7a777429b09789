#include "tcosim/workload/graph/mesh.hpp"

#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::workload {

std::string describe(const Mesh& mesh) {
  std::vector<std::string> ways;
  for (const MeshAxis axis : values_of<MeshAxis>())
    if (mesh.size(axis) > 1) ways.push_back(fmt::format("{} {}", name_of(axis), mesh.size(axis)));
  return ways.empty() ? "1 chip"
                      : fmt::format("{} chips ({})", with_commas(mesh.chips()), fmt::join(ways, ", "));
}

}  // namespace tcosim::workload
