#include "tcosim/engine/libraries/catalogue_kernels.hpp"

#include <map>

#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::engine {

const kernel::Kernel& catalogue_kernel(std::string_view name) {
  static const auto kernels = [] {
    std::map<std::string, kernel::Kernel> all;
    for (const std::string& each : catalogue_names(CatalogueKind::Kernel))
      all.emplace(each, kernel::parse_kernel(open_source(CatalogueKind::Kernel, {each})));
    return all;
  }();
  return kernels.at(std::string(name));
}

}  // namespace tcosim::engine
