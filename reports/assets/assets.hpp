// The style sheets and the script, which the build copies into the program.
#pragma once

#include <string_view>

namespace decodebench::reports::assets {

extern const std::string_view plot_css;
extern const std::string_view page_css;
extern const std::string_view page_js;

}  // namespace decodebench::reports::assets
