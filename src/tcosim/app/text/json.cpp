#include "tcosim/app/text/json.hpp"

namespace tcosim::app {

Json json_of(const Field& field) {
  return std::visit(
      []<class Value>(const Value& value) -> Json {
        if constexpr (std::is_same_v<Value, std::monostate>) {
          return nullptr;
        } else if constexpr (std::is_same_v<Value, Row>) {
          return json_of(value);
        } else {
          return value;
        }
      },
      field.value);
}

Json json_of(const Row& row) {
  Json object = Json::object();
  for (const Field& field : row) object[field.name] = json_of(field);
  return object;
}

Json json_of(const Report::List& list) {
  Json rows = Json::array();
  list.for_each([&](const Row& row) { rows.push_back(json_of(row)); });
  return rows;
}

}  // namespace tcosim::app
