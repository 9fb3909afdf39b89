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

/// An inspector that opens no device, since a login node has none of the compute nodes' devices.
struct LoginNodeInspector final : campaign::Inspector {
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
                               cluster::Submission& submission) {
  LoginNodeInspector inspector;
  campaign::Plan plan = load_plan(request, inspector);
  campaign::require_enough_cases(plan, submission.count,
                                 fmt::format("--shards {}", submission.count));
  submission.program = installed_prefix() / "bin/decodebench";
  submission.working_folder = std::filesystem::current_path();
  submission.store = std::filesystem::absolute(submission.store).lexically_normal();
  submission.run_args.insert(submission.run_args.begin(), plan.path);
  // The key covers all that identifies the run, so that different runs get different folders.
  std::vector<std::string> parts{campaign::campaign_hash(plan), std::to_string(submission.count),
                                 label, submission.store};
  for (const auto& [name, device] : plan.devices()) parts.push_back(name);
  parts.insert(parts.end(), inspector.builds.begin(), inspector.builds.end());
  const std::string key = hash_parts(parts).substr(0, 12);
  submission.name = "decodebench-" + key;
  submission.folder = std::filesystem::path(submission.store).replace_extension(".shards") / key;
  return plan;
}

void submit_shards(const cluster::Submission& submission, const Notice& notice) {
  const cluster::QueueStatus queue = cluster::query_queue(submission.name, submission.clusters());
  if (!queue.error.empty()) throw MachineError(queue.error);
  if (!queue.is_empty())
    return notice(fmt::format("It is in the queue already, as {}, so nothing more was submitted.",
                              submission.name));
  // Open the store now to refuse a bad one early, unless a merge job may be using it.
  if (submission.names_sharing_store() == submission.name ||
      cluster::query_queue(submission.names_sharing_store(), submission.clusters()).is_empty())
    store::Store::create_or_open(submission.store);
  const std::vector<std::int64_t> shards = submission.unfinished();
  if (shards.empty())
    return notice(
        "Every shard is done, so nothing was submitted. Another --label measures it again.");
  std::error_code error;
  std::filesystem::create_directories(submission.folder, error);
  if (error)
    throw InputError(fmt::format("cannot make {}: {}; name another store with --db",
                                 submission.folder.c_str(), error.message()));
  const cluster::JobId array =
      cluster::submit(submission.array(shards), submission.folder / "shards.sh");
  notice(fmt::format("Job {} runs shard{} {} of {}. Logs are in {}.", array.number,
                     shards.size() > 1 ? "s" : "", as_ranges(shards), submission.count,
                     submission.folder.c_str()));
  notice(
      fmt::format("Job {} then merges them into {}.",
                  cluster::submit(submission.merge(array), submission.folder / "merge.sh").number,
                  submission.store.c_str()));
}

std::int64_t wait_for_shards(const cluster::Submission& submission, const Notice& notice,
                             bool quiet) try {
  using namespace std::chrono_literals;
  const Seconds began = steady_now();
  std::string shown;
  for (cluster::QueueStatus queue;
       !(queue = cluster::query_queue(submission.name, submission.clusters())).is_empty();) {
    const std::string line =
        !queue.error.empty()
            ? queue.error
            : fmt::format("{} of {} done; {} running and {} waiting, the merge included",
                          submission.count - std::ssize(submission.unfinished()),
                          count_of(submission.count, "shard"), queue.running, queue.waiting);
    if (!quiet && line != shown) notice(shown = line);
    // Poll less and less often, since the whole cluster shares the controller.
    const Seconds next = steady_now() + std::clamp<Seconds>((steady_now() - began) / 20, 1s, 30s);
    for (; steady_now() < next; check_interrupt()) std::this_thread::sleep_for(50ms);
  }
  const std::vector<std::int64_t> unfinished = submission.unfinished();
  if (!unfinished.empty()) {
    notice(fmt::format("Not done: {}. See {}; the same command runs what is missing.",
                       as_ranges(unfinished), submission.log_of(unfinished.front()).c_str()));
  }
  // Usually the merge job has merged the shards already, and this only finds the run.
  const cluster::MergeResult merged =
      cluster::merge_stores(submission.shard_stores(), submission.store);
  if (!merged.joined) throw MachineError("no task measured anything");
  return merged.joined->id;
} catch (const Interrupted&) {
  notice(fmt::format("The jobs go on; 'scancel --name {}{}' ends them.", submission.name,
                     submission.clusters().empty() ? "" : " --clusters " + submission.clusters()));
  throw;
}

}  // namespace decodebench::operations
