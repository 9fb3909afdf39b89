#include "core/operations/submit.hpp"

#include <fmt/core.h>

#include <thread>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/campaign/shards.hpp"
#include "core/cluster/merge.hpp"
#include "core/cluster/slurm.hpp"
#include "core/store/store.hpp"
#include "core/workers/worker_inspector.hpp"

namespace decodebench::operations {
namespace {

/// A login node has none of the compute nodes' devices, so each is taken on trust.
struct TrustingInspector final : campaign::Inspector {
  LibraryInfo describe(const std::string& library,
                       const campaign::Interpreter& interpreter) override {
    LibraryInfo info = workers.describe(library, interpreter);
    builds.insert(info.hash);
    return info;
  }
  Notes open_device(const DeviceChoice& /*device*/) override { return {}; }
  Problem resolve(const protocol::Resolve& request) override { return workers.resolve(request); }

  workers::WorkerInspector workers;
  std::set<std::string> builds;
};

}  // namespace

campaign::Plan plan_submission(const CampaignRequest& request, const std::string& label,
                               cluster::Submission& s) {
  TrustingInspector inspector;
  campaign::Plan plan = load_plan(request, inspector);
  campaign::require_enough_cases(plan, s.count, fmt::format("--shards {}", s.count));
  s.program = installed_prefix() / "bin/decodebench";
  s.working_folder = std::filesystem::current_path();
  s.store = std::filesystem::absolute(s.store).lexically_normal();
  s.run_words.insert(s.run_words.begin(), plan.path);
  // Whatever would make the shards another run's gives them another folder.
  std::vector<std::string> parts{campaign::campaign_hash(plan), std::to_string(s.count), label,
                                 s.store};
  for (const auto& [name, device] : plan.devices()) parts.push_back(name);
  parts.insert(parts.end(), inspector.builds.begin(), inspector.builds.end());
  const std::string key = hash_parts(parts).substr(0, 12);
  s.name = "decodebench-" + key;
  s.folder = std::filesystem::path(s.store).replace_extension(".shards") / key;
  return plan;
}

void submit_shards(const cluster::Submission& s, const Notice& notice) {
  const cluster::Queue queue = cluster::look_at_queue(s.name, s.clusters());
  if (!queue.trouble.empty()) throw MachineError(queue.trouble);
  if (!queue.is_empty())
    return notice(
        fmt::format("It is in the queue already, as {}, so nothing more was submitted.", s.name));
  // So that a bad store is refused now, and not in a day; but not while a merge job may have it.
  if (s.names_sharing_store() == s.name ||
      cluster::look_at_queue(s.names_sharing_store(), s.clusters()).is_empty())
    store::Store::create_or_open(s.store);
  const std::vector<std::int64_t> shards = s.unfinished();
  if (shards.empty())
    return notice(
        "Every shard is done, so nothing was submitted. Another --label measures it again.");
  std::error_code error;
  std::filesystem::create_directories(s.folder, error);
  if (error)
    throw InputError(fmt::format("cannot make {}: {}; name another store with --db",
                                 s.folder.c_str(), error.message()));
  const cluster::JobId array = cluster::submit(s.array(shards), s.folder / "shards.sh");
  notice(fmt::format("Job {} runs shard{} {} of {}. Logs are in {}.", array.number,
                     shards.size() > 1 ? "s" : "", as_ranges(shards), s.count, s.folder.c_str()));
  notice(fmt::format("Job {} then merges them into {}.",
                     cluster::submit(s.merge(array), s.folder / "merge.sh").number,
                     s.store.c_str()));
}

std::int64_t wait_for_shards(const cluster::Submission& s, const Notice& notice, bool quiet) try {
  using namespace std::chrono_literals;
  const Seconds began = steady_now();
  std::string shown;
  for (cluster::Queue queue; !(queue = cluster::look_at_queue(s.name, s.clusters())).is_empty();) {
    const std::string line =
        !queue.trouble.empty()
            ? queue.trouble
            : fmt::format("{} of {} done; {} running and {} waiting, the merge included",
                          s.count - std::ssize(s.unfinished()), count_of(s.count, "shard"),
                          queue.running, queue.waiting);
    if (!quiet && line != shown) notice(shown = line);
    // Ever more seldom, since a whole cluster shares the controller.
    const Seconds next = steady_now() + std::clamp<Seconds>((steady_now() - began) / 20, 1s, 30s);
    for (; steady_now() < next; check_interrupt()) std::this_thread::sleep_for(50ms);
  }
  const std::vector<std::int64_t> unfinished = s.unfinished();
  if (!unfinished.empty()) {
    notice(fmt::format("Not done: {}. See {}; the same command runs what is missing.",
                       as_ranges(unfinished), s.log_of(unfinished.front()).c_str()));
  }
  // As a rule the merge job has done it, and this only finds the run.
  const cluster::Merged merged = cluster::merge_stores(s.shard_stores(), s.store);
  if (!merged.joined) throw MachineError("no task measured anything");
  return merged.joined->id;
} catch (const Interrupted&) {
  notice(fmt::format("The jobs go on; 'scancel --name {}{}' ends them.", s.name,
                     s.clusters().empty() ? "" : " --clusters " + s.clusters()));
  throw;
}

}  // namespace decodebench::operations
