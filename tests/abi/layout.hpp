// Where the plugin headers put each field, and what each constant is, by name.
#pragma once

#include <map>
#include <string>

namespace decodebench::test {

using Layout = std::map<std::string, std::string>;

Layout released_layout();
Layout present_layout();

}  // namespace decodebench::test
