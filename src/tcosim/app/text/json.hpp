#pragma once

#include <nlohmann/json.hpp>

#include "tcosim/app/text/report.hpp"

namespace tcosim::app {

using Json = nlohmann::ordered_json;

Json json_of(const Field& field);
Json json_of(const Row& row);
Json json_of(const Report::List& list);

}  // namespace tcosim::app
