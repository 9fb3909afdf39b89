#include "core/operations/race.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/locations.hpp"
#include "core/revisions/pairing.hpp"
#include "core/suites/expand.hpp"
#include "core/workers/fork_server.hpp"
#include "core/workers/worker_inspector.hpp"

namespace decodebench::operations {
namespace {

campaign::Plan plan_in(const RaceRequest& request,
                       const std::optional<campaign::Relocation>& tree) {
  std::vector<std::string> plugin_path = request.plugin_path;
  for (std::string& entry : plugin_path)
    entry = tree ? tree->relocate(std::filesystem::absolute(entry)).string() : entry;
  CampaignRequest relocated{request.campaign, request.options};
  relocated.options.search_path = campaign::search_path(plugin_path);
  relocated.options.tree = tree;
  workers::WorkerInspector inspector;
  if (request.modules) {
    // Every worker of such a race imports this module, and with it PyTorch.
    workers::preload_in_python_workers(python_worker().parent_path() /
                                       "decodebench/_race/modules.py");
    return campaign::plan_modules(*request.modules, relocated.options, inspector);
  }
  if (!request.commands) return load_plan(relocated, inspector);
  campaign::Plan plan = campaign::plan_commands(*request.commands, relocated.options, inspector);
  if (!tree) suites::expand_suites(plan);
  return plan;
}

}  // namespace

RevisionRaces::RevisionRaces(const RaceRequest& request, Progress& progress)
    : request_(request),
      range_(repository_.range(request.revisions.value())),
      trees_(repository_.root(), request.build,
             [&progress](const std::string& line) { progress.info(line); }),
      isolation_(repository_, trees_,
                 [this](const revisions::Revision& revision) { return side_of(revision); }) {
  if (request.build.is_watched && !system::FileTrace::is_available()) {
    throw InputError(
        "--revisions watches which files each revision uses, and ptrace is not allowed here. If "
        "you are sure that each uses only its own, add --no-watch");
  }
  if (!request.commands) std::ignore = read_text(request.campaign, campaign::max_file_bytes);
  if (repository_.is_dirty_at(range_.newer.commit.hash))
    progress.notice("Your checkout has changes that are not committed, and they are left out.");
}

campaign::Plan RevisionRaces::plan(const revisions::Revision& older,
                                   const revisions::Revision& newer) {
  campaign::Plan paired = isolation_.plan(older, newer);
  suites::expand_suites(paired);
  return paired;
}

revisions::Side RevisionRaces::side_of(const revisions::Revision& revision) try {
  const campaign::Relocation tree = trees_.ensure_built(revision).relocation;
  return {revision, tree, plan_in(request_, tree)};
} catch (const Failure& failure) {
  throw VariantError(fmt::format("{} does not build: {}{}{}", revision.name, failure.message,
                                 failure.log.empty() ? "" : "\n", failure.log));
} catch (const InputError& error) {
  throw InputError(fmt::format("at {}: {}", revision.name, error.what()));
}

RunResult race(const RaceRequest& request, Progress& progress) {
  if (!request.revisions) return run_campaign(plan_in(request, std::nullopt), request, progress);
  // Validate the gates and the store now, before the slow builds.
  std::ignore = analysis::Gates(request.gates, true);
  RevisionRaces races(request, progress);
  std::ignore = store::Store::create_or_open(request.store);
  return run_campaign(races.plan(races.range().older, races.range().newer), request, progress);
}

}  // namespace decodebench::operations
