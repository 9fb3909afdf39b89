#include "core/importers/variants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace decodebench::importers {
namespace {

namespace fs = std::filesystem;

std::string stem_of(const fs::path& path) { return path.stem(); }
std::string folder_of(const fs::path& path) { return path.parent_path().filename(); }
std::string first_word_of(const fs::path& path) {
  return stem_of(path).substr(0, stem_of(path).find_first_of("-_. "));
}
std::string last_word_of(const fs::path& path) {
  return stem_of(path).substr(stem_of(path).find_last_of("-_. ") + 1);
}

/// Returns the number of each file's suite. The files of one suite hold mostly the same benchmarks.
std::vector<std::size_t> suites_of(const std::vector<Source>& sources, Names& remarks,
                                   bool by_variant = true) {
  std::vector<std::set<std::pair<std::string, std::string>>> contents(sources.size());
  std::vector<std::size_t> suites(sources.size());
  std::iota(suites.begin(), suites.end(), 0);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const Entry& entry : sources[i].parsed.entries)
      contents[i].emplace(entry.key, by_variant ? entry.variant : "");
    for (std::size_t other = 0; other < i; ++other) {
      const auto shared = static_cast<std::size_t>(std::ranges::count_if(
          contents[i], [&](const auto& item) { return contents[other].contains(item); }));
      const std::size_t smaller_size = std::min(contents[i].size(), contents[other].size());
      if (2 * shared > smaller_size ||
          2 * shared >= std::max(contents[i].size(), contents[other].size())) {
        std::ranges::replace(suites, std::size_t{suites[i]}, std::size_t{suites[other]});
      } else if (shared > 0 && remarks.empty()) {
        remarks.push_back(fmt::format(
            "{0} and {1} share only {2} of {3} benchmarks, so they are taken for two suites. To "
            "compare them, write old={0} new={1}.",
            sources[other].path, sources[i].path, shared, smaller_size));
      }
    }
  }
  return suites;
}

/// Names each file's variant after the simplest part of its path that distinguishes the files of a
/// suite and matches them across suites.
Names variants_of_files(const std::vector<Source>& sources,
                        const std::vector<std::size_t>& suites) {
  std::map<std::size_t, std::size_t> sizes;
  std::size_t largest_suite = 0;
  for (const std::size_t suite : suites) largest_suite = std::max(largest_suite, ++sizes[suite]);
  const std::vector<std::string (*)(const fs::path&)> naming_schemes{
      stem_of,
      folder_of,
      [](const fs::path& path) { return path.filename().string(); },
      [](const fs::path& path) { return path.string(); },
      [](const fs::path& path) { return folder_of(path.parent_path()); },
      first_word_of,
      last_word_of};
  for (const auto& scheme : naming_schemes) {
    Names names;
    std::set<std::pair<std::size_t, std::string>> places;
    for (const Source& source : sources) {
      places.emplace(suites[names.size()], scheme(source.path));
      names.push_back(scheme(source.path));
    }
    const std::set<std::string> variants(names.begin(), names.end());
    if (places.size() == sources.size() && variants.size() == largest_suite &&
        !variants.contains(""))
      return names;
  }
  throw InputError(fmt::format(
      "the files hold {} suites of benchmarks, and their names do not show which belong together; "
      "give each its variant, as in old={}",
      sizes.size(), sources.front().path));
}

/// Returns the name that equals `wanted`, or else the only name that matches it loosely.
std::optional<std::string> match_name(const Names& names, const std::string& wanted) {
  if (std::ranges::count(names, wanted) > 0) return wanted;
  const auto matches = [&](const std::string& name) { return matches_loosely(name, wanted); };
  if (std::ranges::count_if(names, matches) != 1) return std::nullopt;
  return *std::ranges::find_if(names, matches);
}

void use_families_as_variants(std::vector<Source>& sources) {
  for (Source& source : sources) {
    for (Entry& entry : source.parsed.entries) {
      entry.variant = entry.family;
      entry.name = entry.key = entry.instance.empty() ? "default" : entry.instance;
    }
  }
}

/// Makes one parameter's values the variants, if `wanted` is such a value or has the form
/// NAME=VALUE. Returns the variant that `wanted` names, or nullopt if it names none.
std::optional<std::string> use_parameter_as_variants(std::vector<Source>& sources,
                                                     const std::string& wanted) {
  std::map<std::string, std::set<std::string>> values;
  for (const Source& source : sources) {
    for (const Entry& entry : source.parsed.entries) {
      for (const auto& [name, value] : entry.parameters) values[name].insert(to_text(value));
    }
  }
  const auto value_for = [&](const std::string& name) {
    return wanted.starts_with(name + "=") ? wanted.substr(name.size() + 1) : wanted;
  };
  std::erase_if(values, [&](const auto& parameter) {
    return parameter.second.size() < 2 || !parameter.second.contains(value_for(parameter.first));
  });
  if (values.empty()) return std::nullopt;
  const std::string name = values.begin()->first;
  if (values.size() > 1) {
    throw InputError(fmt::format(
        "--baseline {0}: several parameters have that value; write which, as in {1}={0}", wanted,
        name));
  }
  for (Source& source : sources) {
    for (Entry& entry : source.parsed.entries) {
      const auto value = entry.parameters.extract(name);
      if (!value) continue;
      entry.variant = to_text(value.mapped());
      entry.name = entry.key = trim(entry.family + " " + to_text(entry.parameters));
    }
  }
  return value_for(name);
}

void use_files_as_variants(std::vector<Source>& sources, const Names& files) {
  for (std::size_t i = 0; i < sources.size(); ++i) {
    ParsedFile& parsed = sources[i].parsed;
    const bool uniform = std::ranges::all_of(parsed.entries, [&](const Entry& entry) {
      return entry.variant == parsed.entries.front().variant;
    });
    const auto rename = [&](std::string& name) {
      name = uniform ? files[i] : fmt::format("{}: {}", files[i], name);
    };
    for (Entry& entry : parsed.entries) rename(entry.variant);
    for (Tuning& tuning : parsed.tunings) rename(tuning.variant);
  }
}

/// Changes the keys of benchmarks that have the same name in two suites of one variant, so that
/// each is paired within its own suite.
void separate_suites(std::vector<Source>& sources) {
  Names ignored;
  const std::vector<std::size_t> suites = suites_of(sources, ignored, false);
  std::map<std::pair<std::string, std::string>, std::set<std::size_t>> suites_by_entry;
  std::map<std::string, std::set<std::size_t>> shared;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const Entry& entry : sources[i].parsed.entries) {
      std::set<std::size_t>& entry_suites = suites_by_entry[{entry.key, entry.variant}];
      entry_suites.insert(suites[i]);
      if (entry_suites.size() > 1)
        shared[entry.key].insert(entry_suites.begin(), entry_suites.end());
    }
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (Entry& entry : sources[i].parsed.entries) {
      if (!shared.contains(entry.key)) continue;
      const std::set<std::size_t>& all = shared.at(entry.key);
      if (const auto place = std::distance(all.begin(), all.find(suites[i])); place > 0)
        entry.key += fmt::format(" of suite {}", place + 1);
    }
  }
}

/// Returns each file's variant, or an empty list if the files are not what is being compared.
Names file_variants(const std::vector<Source>& sources, Names& remarks) {
  if (std::ranges::any_of(sources, [](const Source& source) { return !source.variant.empty(); })) {
    Names names;
    for (const Source& source : sources)
      names.push_back(source.variant.empty() ? stem_of(source.path) : source.variant);
    return names;
  }
  if (sources.size() > 1 && !sources.front().parsed.tunings.empty())
    return variants_of_files(sources, std::vector<std::size_t>(sources.size()));
  Names warnings;
  const std::vector<std::size_t> suites = suites_of(sources, warnings);
  if (std::set(suites.begin(), suites.end()).size() < sources.size())
    return variants_of_files(sources, suites);
  remarks.insert(remarks.end(), warnings.begin(), warnings.end());
  return {};
}

}  // namespace

Names distinct(const std::vector<Source>& sources, std::string Entry::* field) {
  Names names;
  std::set<std::string> seen;
  for (const Source& source : sources) {
    for (const Entry& entry : source.parsed.entries) {
      if (seen.insert(entry.*field).second) names.push_back(entry.*field);
    }
  }
  return names;
}

std::optional<std::string> assign_variants(std::vector<Source>& sources, const std::string& wanted,
                                           Names& remarks) {
  const Names families = distinct(sources, &Entry::family);
  const auto file = std::ranges::find_if(sources, [&](const Source& source) {
    const fs::path path = source.path;
    return path == wanted || path.filename() == wanted || path.stem() == wanted;
  });
  const bool names_no_file = !wanted.empty() && file == sources.end();
  const bool names_family = names_no_file && families.size() > 1 && match_name(families, wanted);
  if (const Names files = file_variants(sources, remarks); !files.empty()) {
    use_files_as_variants(sources, files);
    separate_suites(sources);
  } else if (names_no_file && !names_family &&
             !match_name(distinct(sources, &Entry::variant), wanted)) {
    if (std::optional<std::string> value = use_parameter_as_variants(sources, wanted)) return value;
    if (families.size() > 1 && sources.front().parsed.compares_families)
      use_families_as_variants(sources);
  } else if (families.size() > 1 && (sources.front().parsed.compares_families || names_family)) {
    use_families_as_variants(sources);
  }
  // The default variant is the format's id. A file's name would start new series with every import.
  for (Source& source : sources) {
    const auto name = [&](std::string& variant) {
      if (variant.empty()) variant = source.format.id;
    };
    for (Entry& entry : source.parsed.entries) name(entry.variant);
    for (Tuning& tuning : source.parsed.tunings) name(tuning.variant);
  }
  const Names variants = distinct(sources, &Entry::variant);
  if (wanted.empty()) return variants.front();
  if (std::ranges::count(variants, wanted) == 0 && file != sources.end()) {
    return file->parsed.entries.front().variant;
  }
  return match_name(variants, wanted);
}

}  // namespace decodebench::importers
