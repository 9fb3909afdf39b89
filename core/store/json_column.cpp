#include "core/store/json_column.hpp"

#include "core/base/error.hpp"
#include "core/base/value_json.hpp"

namespace decodebench::store {

template <class T>
std::string to_column(const T& value) {
  return nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class T>
T from_column(const std::string& text) {
  try {
    return nlohmann::json::parse(text).get<T>();
  } catch (const nlohmann::json::exception&) {
    throw InputError("the store is damaged: a column that should be JSON holds '" + text + "'");
  }
}

template std::string to_column(const Values&);
template std::string to_column(const Texts&);
template std::string to_column(const Numbers&);
template std::string to_column(const std::vector<std::string>&);
template std::string to_column(const std::vector<std::int64_t>&);
template std::vector<std::int64_t> from_column(const std::string&);
template Values from_column(const std::string&);
template Numbers from_column(const std::string&);
template Texts from_column(const std::string&);
template std::vector<std::string> from_column(const std::string&);

}  // namespace decodebench::store
