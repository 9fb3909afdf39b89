#include "core/campaign/module_files.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"

namespace decodebench::campaign {
namespace {

namespace fs = std::filesystem;

constexpr const char* eager_name = "eager";
constexpr const char* compiled_name = "torch.compile";

/// One variant, with its file for each problem that it solves.
struct Candidate {
  std::string name;
  std::map<fs::path, fs::path> files;
};

/// Returns the number at the start of a file's name, as in "19_ReLU.py", or -1.
std::int64_t leading_number(const fs::path& file) {
  std::int64_t number = -1;
  RE2::PartialMatch(file.filename().string(), R"(^(\d+)[_.])", &number);
  return number;
}

/// Returns the file itself, or a folder's Python files in the order of their numbers.
std::vector<fs::path> python_files(const std::string& operand) {
  const fs::path path = resolve_path(operand, fs::current_path());
  std::error_code error;
  if (fs::is_regular_file(path, error)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::string name = entry.path().filename();
    if (is_python_file(name) && !name.starts_with('.') && !name.starts_with("__"))
      files.push_back(entry.path());
  }
  if (error) throw InputError(fmt::format("cannot read {}: {}", operand, error.message()));
  if (files.empty()) throw InputError(fmt::format("the folder {} has no .py file", operand));
  std::ranges::sort(files, {},
                    [](const fs::path& file) { return std::pair(leading_number(file), file); });
  return files;
}

/// Finds a candidate file's problem: the one of the same name, or else of the number in the name
/// that KernelBench gives to a generated kernel. Sets `sample` in the second case.
const fs::path* find_problem(const fs::path& file, const std::vector<fs::path>& problems,
                             std::string& sample) {
  std::string level;
  std::int64_t number = -1;
  RE2::FullMatch(file.stem().string(), R"(level_(\d+)_problem_(\d+)_sample_(\d+)_kernel)", &level,
                 &number, &sample);
  for (const fs::path& problem : problems) {
    const std::string folder = problem.parent_path().filename();
    const bool is_same_level = !folder.starts_with("level") || folder == "level" + level;
    if (problem.filename() == file.filename() ||
        (number >= 0 && leading_number(problem) == number && is_same_level))
      return &problem;
  }
  return nullptr;
}

/// Makes one candidate of each sample number in a folder. Files without a problem get a remark.
std::vector<Candidate> match_by_name(const std::string& operand,
                                     const std::vector<fs::path>& problems,
                                     std::vector<std::string>& remarks) {
  std::map<std::string, Candidate> by_sample;
  std::vector<std::string> unmatched;
  for (const fs::path& file : python_files(operand)) {
    std::string sample = "0";
    if (const fs::path* problem = find_problem(file, problems, sample)) {
      const auto [other, is_new] = by_sample[sample].files.emplace(*problem, file);
      if (!is_new) {
        throw InputError(fmt::format("{} and {} both solve {}; put one in a folder of its own",
                                     other->second.c_str(), file.c_str(),
                                     problem->filename().c_str()));
      }
    } else {
      unmatched.push_back(file.filename());
    }
  }
  if (by_sample.empty()) {
    throw InputError(fmt::format(
        "{} solves none of the problems; give a candidate its problem's file name, or one such as "
        "level_1_problem_19_sample_0_kernel.py",
        operand));
  }
  if (!unmatched.empty()) {
    remarks.push_back(fmt::format("No problem was found for {} in {}, such as {}.",
                                  count_of(unmatched.size(), "file"), operand, unmatched.front()));
  }
  std::vector<Candidate> candidates;
  for (auto& [sample, candidate] : by_sample) {
    candidate.name = fs::weakly_canonical(resolve_path(operand, fs::current_path())).filename();
    if (by_sample.size() > 1) candidate.name += " sample " + sample;
    candidates.push_back(candidate);
  }
  return candidates;
}

std::vector<Candidate> find_candidates(const ModuleFiles& files,
                                       const std::vector<fs::path>& problems,
                                       std::vector<std::string>& remarks) {
  std::vector<Candidate> all;
  for (const std::string& operand : files.candidates) {
    if (fs::is_directory(resolve_path(files.problems, fs::current_path()))) {
      std::ranges::move(match_by_name(operand, problems, remarks), std::back_inserter(all));
      continue;
    }
    for (const fs::path& file : python_files(operand)) {
      const bool is_problem_in_folder =
          file == problems.front() && resolve_path(operand, fs::current_path()) != file;
      if (!is_problem_in_folder) all.push_back({file.stem(), {{problems.front(), file}}});
    }
  }
  // The last two names mean something else at the start of a case's key.
  std::set<std::string> taken{eager_name, compiled_name, "measure", "options"};
  for (Candidate& candidate : all) {
    const std::string wanted = candidate.name;
    for (int number = 2; !taken.insert(candidate.name).second; ++number)
      candidate.name = fmt::format("{} ({})", wanted, number);
  }
  return all;
}

/// Removes the assignments that override sizes, and returns them.
std::vector<std::string> take_sizes(std::vector<std::string>& assignments) {
  const auto sizes = std::ranges::stable_partition(assignments, [](const std::string& text) {
    const std::string key = parse_assignment(text).name;
    return is_reserved(key) || key.find('.') != std::string::npos || key == "seed" ||
           key == "baseline";
  });
  std::vector<std::string> taken(sizes.begin(), sizes.end());
  assignments.erase(sizes.begin(), sizes.end());
  return taken;
}

/// Gives each problem the sizes that its file assigns at the top level. A size that no file seems
/// to assign goes to all, so that the workload can refuse it with a suggestion.
std::map<fs::path, std::vector<std::string>> share_out(const std::vector<std::string>& sizes,
                                                       const std::vector<fs::path>& problems) {
  std::map<fs::path, std::vector<std::string>> by_problem;
  for (const std::string& size : sizes) {
    const RE2 assignment(fmt::format(R"((?m)^(\S[^#\n]*[,=;(] *)?{}\b[^#\n]*=)",
                                     RE2::QuoteMeta(parse_assignment(size).name)));
    std::vector<fs::path> owners;
    std::ranges::copy_if(problems, std::back_inserter(owners), [&](const fs::path& problem) {
      return RE2::PartialMatch(read_text(problem, max_file_bytes), assignment);
    });
    for (const fs::path& problem : owners.empty() ? problems : owners)
      by_problem[problem].push_back(size);
  }
  return by_problem;
}

Node module_text(const std::string& key, const std::string& text) {
  return scalar_node(key, text, flag_location("--modules"));
}

Node module_group(Node::Kind kind, const std::string& key, std::vector<Node> items) {
  return group_node(kind, key, std::move(items), flag_location("--modules"));
}

Node campaign_of(const ModuleFiles& files, const std::vector<fs::path>& problems,
                 const std::vector<Candidate>& candidates, const std::vector<std::string>& sizes) {
  std::vector<Node> variants;
  const auto add_variant = [&](const std::string& name, const std::string& use) {
    variants.push_back(
        module_group(Node::Kind::map, "", {module_text("name", name), module_text("use", use)}));
  };
  std::vector<Node> defaults{module_text("time_budget", "10s"),
                             module_text("measure.input_ring", "1")};
  if (!files.device.empty()) defaults.push_back(module_text("torch_device", files.device));
  add_variant(eager_name, "eager");
  if (files.with_compiled) {
    add_variant(compiled_name, "compiled");
    defaults.push_back(module_text(second_baseline_key, compiled_name));
  }
  for (const Candidate& candidate : candidates) add_variant(candidate.name, "candidate");

  const auto sizes_of = share_out(sizes, problems);
  std::vector<Node> cases;
  for (const fs::path& problem : problems) {
    std::vector<Node> keys{module_text("name", problem.stem()), module_text("problem", problem)};
    if (sizes_of.contains(problem))
      keys.push_back(module_text("sizes", join(sizes_of.at(problem), "; ")));
    for (const Candidate& candidate : candidates) {
      if (candidate.files.contains(problem))
        keys.push_back(module_text(candidate.name + ".file", candidate.files.at(problem)));
    }
    cases.push_back(module_group(Node::Kind::map, "", keys));
  }
  const fs::path named = fs::weakly_canonical(resolve_path(files.problems, fs::current_path()));
  return module_group(
      Node::Kind::map, "",
      {module_text("name", named.stem()), module_text("workload", modules_workload),
       module_text("device", "cpu"), module_group(Node::Kind::list, "variants", variants),
       module_group(Node::Kind::map, "defaults", defaults),
       module_group(Node::Kind::list, "cases", cases)});
}

/// Makes each candidate's file a part of its build, so that a change to it is noticed.
void watch_candidate_files(Plan& plan) {
  for (PlannedCase& item : plan.cases) {
    if (!item.case_variants) continue;
    CaseVariants watched = *item.case_variants;
    for (PlannedVariant& variant : watched.variants) {
      const auto file = find_value<std::string>(variant.options.values, "file");
      if (!file) continue;
      variant.sources = stamps_of({*file});
      variant.library_hash = hash_parts({variant.library_hash, hash_file(*file)});
    }
    item.case_variants = std::make_shared<CaseVariants>(watched);
  }
}

}  // namespace

Plan plan_modules(const ModuleFiles& files, LoadOptions options, Inspector& inspector) {
  std::vector<std::string> remarks;
  std::vector<fs::path> problems = python_files(files.problems);
  const std::vector<Candidate> candidates = find_candidates(files, problems, remarks);
  if (candidates.empty()) throw InputError("--modules: name a candidate after the problem");
  const std::size_t unsolved = std::erase_if(problems, [&](const fs::path& problem) {
    return std::ranges::none_of(
        candidates, [&](const Candidate& candidate) { return candidate.files.contains(problem); });
  });
  if (unsolved > 0)
    remarks.push_back(fmt::format("{} had no candidate.", count_of(unsolved, "other problem")));

  const std::vector<std::string> sizes = take_sizes(options.assignments);
  Plan plan = plan_from_flags(campaign_of(files, problems, candidates, sizes), options, inspector);
  if (std::ranges::all_of(plan.cases,
                          [](const PlannedCase& item) { return item.settings.skip.has_value(); })) {
    throw InputError(fmt::format("cannot race {}: {}", plan.cases.front().name,
                                 *plan.cases.front().settings.skip));
  }
  watch_candidate_files(plan);
  plan.remarks.insert(plan.remarks.end(), remarks.begin(), remarks.end());
  return plan;
}

}  // namespace decodebench::campaign
