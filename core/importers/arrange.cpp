#include "core/importers/arrange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/base/version.hpp"
#include "core/importers/variants.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::importers {
namespace {

namespace fs = std::filesystem;

std::string content_hash(const Source& source) {
  Names parts{std::string(source.format.id), source.parsed.started_at, source.parsed.revision};
  for (const Entry& entry : source.parsed.entries) {
    const ResultRecord& result = entry.result;
    std::string times = result.reported ? to_text(result.reported->median.count()) : "";
    for (const Sample& sample : result.samples) times += " " + to_text(sample.timing.wall.count());
    for (const auto& [name, value] : result.all_counters())
      times += fmt::format(" {}={}", name, value);
    parts.insert(parts.end(), {entry.name, entry.key, entry.variant, to_text(entry.parameters),
                               std::string(name_of(result.status)), times});
  }
  return hash_parts(parts);
}

/// Removes duplicate files, and returns the run's UUID, which has the custom version 8.
std::string remove_duplicates(std::vector<Source>& sources, Names& warnings) {
  Texts paths;
  std::erase_if(sources, [&](const Source& source) {
    const auto [existing, is_new] = paths.try_emplace(content_hash(source), source.path);
    if (!is_new)
      warnings.push_back(
          fmt::format("{} repeats {}, and is left out.", source.path, existing->second));
    return !is_new;
  });
  Names hashes;
  for (const auto& [hash, path] : paths) hashes.push_back(hash);
  const std::string hash = hash_parts(hashes);
  return fmt::format("{}-{}-8{}-8{}-{}", hash.substr(0, 8), hash.substr(8, 4), hash.substr(13, 3),
                     hash.substr(17, 3), hash.substr(20));
}

void handle_failed_runs(ResultRecord& result, std::int64_t count, const ImportOptions& options) {
  if (!options.ignores_failure) {
    result.remarks.emplace_back("--ignore-failure keeps its times");
    return;
  }
  result.remarks.push_back(std::exchange(result.message, ""));
  result.counters["failed_runs"] = static_cast<double>(count);
  result.status = Status::skipped;
  mark_ok_if_timed(result);
}

/// Groups the entries into cases by their keys. If a variant repeats a key, its nth entry is paired
/// with the nth entry of every other variant.
std::vector<CaseRecord> gather_cases(std::vector<Source>& sources, const ImportOptions& options) {
  std::vector<CaseRecord> cases;
  std::map<std::string, std::size_t> case_indices;
  std::map<std::pair<std::string, std::string>, int> repeats;
  std::map<std::string, int> names;
  Texts identities;
  for (Source& source : sources) {
    Machine host = source.parsed.machine;
    if (!options.machine.empty()) host.host = options.machine;
    for (Entry& entry : source.parsed.entries) {
      const std::string key =
          hash_parts({entry.key, std::to_string(repeats[{entry.key, entry.variant}]++)});
      const std::string parameters = to_text(entry.parameters);
      const std::string format(source.format.id);
      std::string identity = hash_parts({format, key, parameters});
      // If the store has this case under its parameters, keep that identity and so its series.
      if (source.parsed.key_is_identity) {
        if (!options.known.contains(identity)) identity = hash_parts({format, key, ""});
        identity = identities.try_emplace(key, identity).first->second;
      }
      if (case_indices.try_emplace(identity, cases.size()).second) {
        const int use = ++names[entry.name];
        cases.push_back({.position = std::ssize(cases),
                         .name = use == 1 ? entry.name : fmt::format("{} ({})", entry.name, use),
                         .identity = identity,
                         .workload = std::string(source.format.id),
                         .parameters = entry.parameters,
                         .machine = host,
                         .flop = entry.flop,
                         .weight = entry.weight,
                         .stopped_by = Stop::imported});
      }
      ResultRecord& result =
          cases[case_indices[identity]].results.emplace_back(std::move(entry.result));
      result.variant = result.use = entry.variant;
      if (entry.failed_runs > 0) handle_failed_runs(result, entry.failed_runs, options);
      result.series =
          hash_parts({identity, entry.variant, host.host, host.cpu, std::to_string(host.cores)});
    }
  }
  return cases;
}

/// Orders each case's results, with the baseline first. If any case has several variants, every
/// variant gets a result in every case.
void align_results(std::vector<CaseRecord>& cases, Names variants, const std::string& baseline) {
  std::ranges::stable_partition(variants,
                                [&](const std::string& name) { return name == baseline; });
  const bool shared =
      std::ranges::any_of(cases, [](const CaseRecord& item) { return item.results.size() > 1; });
  for (CaseRecord& item : cases) {
    std::vector<ResultRecord> aligned;
    for (const std::string& variant : variants) {
      const auto existing = std::ranges::find(item.results, variant, &ResultRecord::variant);
      if (existing != item.results.end()) {
        aligned.push_back(*existing);
      } else if (shared) {
        aligned.push_back({.variant = variant,
                           .use = variant,
                           .message = "no time: the files have no record of it"});
      } else {
        continue;
      }
      aligned.back().baseline = variant == baseline;
    }
    item.results = std::move(aligned);
  }
}

/// Fills in the run's name, date, revision, target and remarks, and each entry's default key.
void fill_header(RunRecord& run, std::vector<Source>& sources) {
  const Source& first = sources.front();
  Names files;
  for (Source& source : sources) {
    ParsedFile& parsed = source.parsed;
    if (source.format.id != first.format.id) {
      throw InputError(fmt::format("{} is {}, and {} is {}; import each format on its own",
                                   first.path, first.format.title, source.path,
                                   source.format.title));
    }
    files.push_back(fs::path(source.path).filename());
    for (const std::string& warning : parsed.warnings) {
      run.remarks.push_back(fmt::format("{} {}.", source.path, warning));
      run.state = RunState::partial;
    }
    if (parsed.machine != first.parsed.machine) {
      run.remarks.push_back(
          fmt::format("{} and {} come from different machines.", first.path, source.path));
    }
    run.started_at = std::max(run.started_at, parsed.started_at);
    if (!parsed.revision.empty()) run.revision = parsed.revision;
    for (Entry& entry : parsed.entries) {
      if (entry.key.empty()) entry.key = entry.name;
    }
  }
  if (run.started_at.empty()) run.started_at = timestamp_now();
  run.name = !first.parsed.title.empty() ? first.parsed.title
             : files.size() > 3 ? fmt::format("{} and {} more", files.front(), files.size() - 1)
                                : join(files, ", ");
  run.target = first.parsed.target;
}

}  // namespace

RunRecord arrange(std::vector<Source> sources, const ImportOptions& options) {
  RunRecord run{.state = RunState::complete,
                .tool_version = std::string(version()),
                .method_version = stats::method_version};
  run.uuid = remove_duplicates(sources, run.remarks);
  fill_header(run, sources);
  Names choices = distinct(sources, &Entry::family);
  const std::optional<std::string> baseline =
      assign_variants(sources, options.baseline, run.remarks);
  const Names variants = distinct(sources, &Entry::variant);
  if (!baseline) {
    if (variants.size() > 1 || choices.size() < 2) choices = variants;
    throw InputError(fmt::format("--baseline {}: that is not exactly one of the variants; {}",
                                 options.baseline, suggest(options.baseline, choices)));
  }
  constexpr std::size_t max_variants = 256;
  if (variants.size() > max_variants) {
    throw InputError(
        fmt::format("the files make {} variants; the limit is {}", variants.size(), max_variants));
  }
  run.cases = gather_cases(sources, options);
  align_results(run.cases, variants, *baseline);
  for (const CaseRecord& item : run.cases) {
    const ResultRecord& first = item.results.front();
    if (!first.baseline || first.status != Status::ok) continue;
    run.planned_comparisons +=
        std::ranges::count(item.results, Status::ok, &ResultRecord::status) - 1;
  }
  ImportedRun imported{std::string(sources.front().format.id)};
  for (Source& source : sources)
    std::ranges::move(source.parsed.tunings, std::back_inserter(imported.tunings));
  run.kind = std::move(imported);
  return run;
}

}  // namespace decodebench::importers
