#include "reports/site.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "reports/views/views.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {

std::filesystem::path write_site(const analysis::History& history, const store::Store& store,
                                 const std::filesystem::path& folder) {
  const std::filesystem::path index = folder / index_page;
  std::error_code error;
  if (std::filesystem::exists(index, error) &&
      read_file(index).find("<footer>decodebench ") == std::string::npos)
    throw InputError(fmt::format(
        "{} is not a page of ours, and would be overwritten; name another folder", index.c_str()));
  std::filesystem::create_directories(folder, error);
  if (error)
    throw InputError(fmt::format("cannot make the folder {}: {}", folder.c_str(), error.message()));

  std::set<std::int64_t> run_ids;
  for (const analysis::SeriesHistory& trend : history) {
    for (const store::Point& point : trend.series.points) run_ids.insert(point.run);
    write_file(folder / series_page(trend.series.identity), write_html(series_document(trend)));
  }
  for (const std::int64_t run : run_ids) {
    Document document =
        document_of(analysis::summarise(store.load_run(run, store::Store::Detail::thumbnails)));
    link_to_history(document, run, history);
    write_file(folder / run_page(run), write_html(document));
  }
  std::vector<store::RunListing> runs = store.list_runs({}, INT32_MAX);
  std::erase_if(
      runs, [&](const store::RunListing& listing) { return !run_ids.contains(listing.run.id); });
  write_file(index, write_html(index_document(history, runs)));
  return index;
}

}  // namespace decodebench::reports
