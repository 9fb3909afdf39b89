#include "core/importers/arrange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/base/version.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::importers {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

std::string hash_of(const Source& source) {
  Names parts{std::string(source.format.id), source.reading.started_at, source.reading.revision};
  for (const Entry& entry : source.reading.entries) {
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

/// Leaves out any file that repeats another. Returns the run's UUID, of the custom version 8.
std::string keep_distinct(std::vector<Source>& sources, Names& warnings) {
  Texts paths;
  std::erase_if(sources, [&](const Source& source) {
    const auto [held, fresh] = paths.try_emplace(hash_of(source), source.path);
    if (!fresh)
      warnings.push_back(fmt::format("{} repeats {}, and is left out.", source.path, held->second));
    return !fresh;
  });
  Names hashes;
  for (const auto& [hash, path] : paths) hashes.push_back(hash);
  const std::string hash = hash_parts(hashes);
  return fmt::format("{}-{}-8{}-8{}-{}", hash.substr(0, 8), hash.substr(8, 4), hash.substr(13, 3),
                     hash.substr(17, 3), hash.substr(20));
}

/// The plainest names that tell the files apart.
Names file_names(const std::vector<Source>& sources) {
  const std::array<std::string (*)(const fs::path&), 4> ways{
      [](const fs::path& path) { return path.stem().string(); },
      [](const fs::path& path) { return path.parent_path().filename().string(); },
      [](const fs::path& path) { return path.filename().string(); },
      [](const fs::path& path) { return path.string(); }};
  Names names;
  for (const auto& way : ways) {
    names.clear();
    for (const Source& source : sources) names.push_back(way(source.path));
    const std::set<std::string> distinct(names.begin(), names.end());
    if (distinct.size() == names.size() && !distinct.contains("")) break;
  }
  return names;
}

Names distinct(const std::vector<Source>& sources, std::string Entry::* field) {
  Names names;
  std::set<std::string> seen;
  for (const Source& source : sources) {
    for (const Entry& entry : source.reading.entries) {
      if (seen.insert(entry.*field).second) names.push_back(entry.*field);
    }
  }
  return names;
}

/// Whether two files have the same variant of one case, so that only the files tell them apart.
bool files_overlap(const std::vector<Source>& sources) {
  std::map<std::pair<std::string, std::string>, const Source*> owners;
  for (const Source& source : sources) {
    for (const Entry& entry : source.reading.entries) {
      if (owners.try_emplace({entry.key, entry.variant}, &source).first->second != &source)
        return true;
    }
  }
  return false;
}

/// The one that is `wanted`, or else the only one that holds it.
std::optional<std::string> pick(const Names& names, const std::string& wanted) {
  if (std::ranges::count(names, wanted) > 0) return wanted;
  const auto holds = [&](const std::string& name) { return matches_loosely(name, wanted); };
  if (std::ranges::count_if(names, holds) != 1) return std::nullopt;
  return *std::ranges::find_if(names, holds);
}

void race_families(std::vector<Source>& sources) {
  for (Source& source : sources) {
    for (Entry& entry : source.reading.entries) {
      entry.variant = entry.family;
      entry.name = entry.key = entry.instance.empty() ? "default" : entry.instance;
    }
  }
}

void race_files(std::vector<Source>& sources) {
  const Names files = file_names(sources);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Reading& reading = sources[i].reading;
    const bool uniform = std::ranges::all_of(reading.entries, [&](const Entry& entry) {
      return entry.variant == reading.entries.front().variant;
    });
    const auto rename = [&](std::string& name) {
      name = uniform ? files[i] : fmt::format("{}: {}", files[i], name);
    };
    for (Entry& entry : reading.entries) rename(entry.variant);
    for (Tuning& tuning : reading.tunings) rename(tuning.variant);
  }
}

/// Gives every entry its variant. Returns the baseline, or nothing if `wanted` fits none.
std::optional<std::string> assign_variants(std::vector<Source>& sources,
                                           const std::string& wanted) {
  const Names families = distinct(sources, &Entry::family);
  const auto file = std::ranges::find_if(sources, [&](const Source& source) {
    const fs::path path = source.path;
    return path == wanted || path.filename() == wanted || path.stem() == wanted;
  });
  const bool names_family = !wanted.empty() && file == sources.end() && pick(families, wanted);
  const bool several_searches = sources.size() > 1 && !sources.front().reading.tunings.empty();
  if (several_searches || files_overlap(sources)) {
    race_files(sources);
  } else if (families.size() > 1 && (sources.front().reading.races_families || names_family)) {
    race_families(sources);
  }
  // Not the file's name, which would start new series with every import.
  for (Source& source : sources) {
    const auto name = [&](std::string& variant) {
      if (variant.empty()) variant = source.format.id;
    };
    for (Entry& entry : source.reading.entries) name(entry.variant);
    for (Tuning& tuning : source.reading.tunings) name(tuning.variant);
  }
  const Names variants = distinct(sources, &Entry::variant);
  if (wanted.empty()) return variants.front();
  if (std::ranges::count(variants, wanted) == 0 && file != sources.end()) {
    return file->reading.entries.front().variant;
  }
  return pick(variants, wanted);
}

/// Entries pair by their key, and the nth of a variant with one key pairs with the nth of another.
std::vector<CaseRecord> gather_cases(std::vector<Source>& sources, const std::string& machine) {
  std::vector<CaseRecord> cases;
  std::map<std::string, std::size_t> places;
  std::map<std::pair<std::string, std::string>, int> repeats;
  std::map<std::string, int> names;
  for (Source& source : sources) {
    Machine host = source.reading.machine;
    if (!machine.empty()) host.host = machine;
    for (Entry& entry : source.reading.entries) {
      const std::string key =
          hash_parts({entry.key, std::to_string(repeats[{entry.key, entry.variant}]++)});
      const std::string parameters = to_text(entry.parameters);
      const std::string identity = hash_parts({std::string(source.format.id), key, parameters});
      if (places.try_emplace(identity, cases.size()).second) {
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
      ResultRecord& result = cases[places[identity]].results.emplace_back(std::move(entry.result));
      result.variant = result.use = entry.variant;
      result.series =
          hash_parts({identity, entry.variant, host.host, host.cpu, std::to_string(host.cores)});
    }
  }
  return cases;
}

/// Puts the baseline first. Where variants share some cases, each gets a row in all of them.
void line_up(std::vector<CaseRecord>& cases, Names variants, const std::string& baseline) {
  std::ranges::stable_partition(variants,
                                [&](const std::string& name) { return name == baseline; });
  const bool shared =
      std::ranges::any_of(cases, [](const CaseRecord& item) { return item.results.size() > 1; });
  for (CaseRecord& item : cases) {
    std::vector<ResultRecord> lined;
    for (const std::string& variant : variants) {
      const auto held = std::ranges::find(item.results, variant, &ResultRecord::variant);
      if (held != item.results.end()) {
        lined.push_back(*held);
      } else if (shared) {
        lined.push_back({.variant = variant,
                         .use = variant,
                         .message = "no time: the files have no record of it"});
      } else {
        continue;
      }
      lined.back().baseline = variant == baseline;
    }
    item.results = std::move(lined);
  }
}

void describe(RunRecord& run, std::vector<Source>& sources) {
  const Source& first = sources.front();
  Names files;
  for (Source& source : sources) {
    Reading& reading = source.reading;
    if (source.format.id != first.format.id) {
      throw InputError(fmt::format("{} is {}, and {} is {}; import each format on its own",
                                   first.path, first.format.title, source.path,
                                   source.format.title));
    }
    files.push_back(fs::path(source.path).filename());
    for (const std::string& warning : reading.warnings) {
      run.remarks.push_back(fmt::format("{} {}.", source.path, warning));
      run.state = RunState::partial;
    }
    if (reading.machine != first.reading.machine) {
      run.remarks.push_back(
          fmt::format("{} and {} come from different machines.", first.path, source.path));
    }
    run.started_at = std::max(run.started_at, reading.started_at);
    if (!reading.revision.empty()) run.revision = reading.revision;
    for (Entry& entry : reading.entries) {
      if (entry.key.empty()) entry.key = entry.name;
    }
  }
  if (run.started_at.empty()) run.started_at = timestamp_now();
  run.name = !first.reading.title.empty() ? first.reading.title
             : files.size() > 3 ? fmt::format("{} and {} more", files.front(), files.size() - 1)
                                : join(files, ", ");
  run.target = first.reading.target;
}

}  // namespace

RunRecord arrange(std::vector<Source> sources, const Arrangement& wanted) {
  RunRecord run{.state = RunState::complete,
                .tool_version = std::string(version()),
                .method_version = stats::method_version};
  run.uuid = keep_distinct(sources, run.remarks);
  describe(run, sources);
  Names choices = distinct(sources, &Entry::family);
  const std::optional<std::string> baseline = assign_variants(sources, wanted.baseline);
  const Names variants = distinct(sources, &Entry::variant);
  if (!baseline) {
    if (variants.size() > 1 || choices.size() < 2) choices = variants;
    throw InputError(fmt::format("--baseline {}: that is not exactly one of the variants; {}",
                                 wanted.baseline, suggest(wanted.baseline, choices)));
  }
  constexpr std::size_t most_variants = 256;
  if (variants.size() > most_variants) {
    throw InputError(
        fmt::format("the files make {} variants; the limit is {}", variants.size(), most_variants));
  }
  run.cases = gather_cases(sources, wanted.machine);
  line_up(run.cases, variants, *baseline);
  for (const CaseRecord& item : run.cases) {
    const ResultRecord& first = item.results.front();
    if (!first.baseline || first.status != Status::ok) continue;
    run.planned_comparisons +=
        std::ranges::count(item.results, Status::ok, &ResultRecord::status) - 1;
  }
  ImportedRun imported{std::string(sources.front().format.id)};
  for (Source& source : sources)
    std::ranges::move(source.reading.tunings, std::back_inserter(imported.tunings));
  run.kind = std::move(imported);
  return run;
}

}  // namespace decodebench::importers
