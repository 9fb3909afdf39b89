#include "reports/plot/flame.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace decodebench::reports::plot {
namespace {

using analysis::CallNode;

constexpr int frame_height = 19;

/// Returns the text for a box of this width. A narrow one drops the function's namespaces.
std::string label_for(const std::string& function, double percent) {
  if (percent < 2) return "";
  const std::size_t scope = function.rfind("::", function.find('<'));
  const bool fits = static_cast<double>(function.size()) < 1.4 * percent;
  return shortened(fits || scope == std::string::npos ? function : function.substr(scope + 2), 160);
}

struct FlameDrawer {
  /// Draws a function at `left`, a percentage of the width, and then its callees.
  void draw(const CallNode& node, double left, int row) {
    const double percent = 100 * node.width / root.width;
    if (percent < 0.2) return;
    const analysis::FunctionTimes& times = node.times;
    // The colour is full for a change of a third, and fades for a function too small to be sampled
    // well.
    const double strength = std::min(
        3 * std::abs(times.change()) / (std::max(times.before, times.after) + root.width / 50),
        1.0);
    // The nested svg element clips the name to its box.
    boxes += markup(
        R"(<svg x="{:.2f}%" y="{}" width="{:.2f}%" height="{}"><title>{}: {} before, {} after</title><rect width="100%" height="100%" class="frame"/><rect width="100%" height="100%" class="{}" fill-opacity="{:.2f}"/><text x="4" y="13">{}</text></svg>)",
        left, row * frame_height, percent, frame_height - 1, shortened(times.function, 300),
        format_time(Seconds(times.before)), format_time(Seconds(times.after)),
        times.change() > 0 ? "grew" : "shrank", 0.7 * strength, label_for(times.function, percent));
    rows = std::max(rows, row + 1);
    for (const CallNode& callee : node.callees) {
      draw(callee, left, row + 1);
      left += 100 * callee.width / root.width;
    }
  }

  const CallNode& root;
  Markup boxes = {};
  int rows = 0;
};

/// Skips the outer functions through which nearly all the time passes, such as a framework's, but
/// keeps the last few.
const CallNode& first_of_interest(const CallNode& root) {
  std::vector<const CallNode*> chain{&root};
  while (true) {
    const std::vector<CallNode>& callees = chain.back()->callees;
    const auto next = std::ranges::find_if(
        callees, [&](const CallNode& callee) { return callee.width > 0.99 * root.width; });
    if (next == callees.end()) return *chain[chain.size() - std::min<std::size_t>(chain.size(), 3)];
    chain.push_back(&*next);
  }
}

}  // namespace

Markup draw_flame_graph(const CallNode& root) {
  FlameDrawer drawer{first_of_interest(root)};
  drawer.draw(drawer.root, 0, 0);
  return markup(
      R"(<svg class="flame" role="img" aria-label="Differential flame graph" width="100%" height="{}">{}</svg>)",
      drawer.rows * frame_height, drawer.boxes);
}

}  // namespace decodebench::reports::plot
