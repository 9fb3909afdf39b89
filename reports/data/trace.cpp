// Writes a run's summary as a Chrome trace. Each case is a process, and each variant is a thread
// that shows one call.
#include <cmath>

#include "core/analysis/layers.hpp"
#include "reports/data/data.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {
namespace {

/// Times are whole nanoseconds, so that rounding cannot make two neighbours overlap.
Json duration_event(Json event, const std::string& name, std::int64_t start_ns,
                    std::int64_t duration_ns) {
  event.update({{"ph", "X"},
                {"name", name},
                {"ts", static_cast<double>(start_ns) / 1e3},
                {"dur", static_cast<double>(duration_ns) / 1e3}});
  return event;
}

Json metadata_event(Json event, const char* kind, const std::string& name) {
  event.update({{"ph", "M"}, {"name", kind}, {"args", {{"name", name}}}});
  return event;
}

std::int64_t to_nanoseconds(double seconds) { return std::llround(1e9 * std::min(seconds, 1e6)); }

void add_call(Json& events, const Json& thread, const analysis::ResultSummary& result,
              Seconds median) {
  const ResultRecord& record = result.record;
  Json parts = Json::array();
  std::int64_t end = 0;
  for (const auto& [name, seconds] : analysis::time_breakdown(record, !record.layers.empty())) {
    parts += duration_event(thread, name, end, to_nanoseconds(seconds));
    end += to_nanoseconds(seconds) + 1;
  }
  Json call =
      duration_event(thread, record.variant, 0, std::max(end, to_nanoseconds(median.count())));
  call["args"] = result.metric_means;
  call["args"]["median_s"] = median;
  events += metadata_event(thread, "thread_name", record.variant);
  events += call;
  events.insert(events.end(), parts.begin(), parts.end());
}

}  // namespace

std::string trace_of(const analysis::Summary& summary) {
  Json events = Json::array();
  // Processes and threads are numbered from one sequence, as Linux numbers them.
  int last_id = 0;
  for (const analysis::CaseSummary& item : summary.cases) {
    const int process = ++last_id;
    events += metadata_event({{"pid", process}}, "process_name", item.record.name);
    for (const analysis::ResultSummary& result : item.results) {
      if (result.times)
        add_call(events, {{"pid", process}, {"tid", ++last_id}}, result, result.times->median);
    }
  }
  return dump({{"traceEvents", events}, {"displayTimeUnit", "ms"}});
}

}  // namespace decodebench::reports
