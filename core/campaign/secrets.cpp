#include "core/campaign/secrets.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "core/base/environment.hpp"
#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/campaign/commands.hpp"

namespace decodebench::campaign {
namespace {

constexpr std::string_view mark_prefix = "hidden:";

std::string mark_of(const std::string& value) {
  return std::string(mark_prefix) + hash_parts({value}).substr(0, 8);
}

bool is_secret_name(const std::string& name) {
  static const RE2 pattern(
      "(?i)(^|[_.-])(pass|pin|pw|key|auth|pat|dsn)([_.-]|$)|[_.-]pwd$|token([_.-]|$)|"
      "apikey|secret|passw|passphrase|credential|cookie",
      RE2::Latin1);
  return RE2::PartialMatch(name, pattern);
}

/// Returns whether a run of letters and digits is too irregular for a word, a number or a size.
bool is_irregular(const std::string& run) {
  static const RE2 regular(
      R"(\d+(x\d+)*|[a-z]+\d{0,2}|[A-Z]+|[a-z]*([A-Z]+[a-z]{2,}(\dd)?)+[A-Z]*)");
  return run.size() >= 12 && !RE2::FullMatch(run, regular);
}

bool looks_random(const std::string& text) {
  static const RE2 run("([A-Za-z0-9]+)", RE2::Latin1);
  static const RE2 uuid("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", RE2::Latin1);
  re2::StringPiece rest(text);
  for (std::string found; RE2::FindAndConsume(&rest, run, &found);) {
    if (is_irregular(found)) return true;
  }
  return RE2::PartialMatch(text, uuid);
}

bool file_exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool is_harmless(const std::string& name, const std::string& value) {
  static const RE2 number_or_switch(R"((?i)-?\d{0,10}(\.\d+)?|true|false|on|off|yes|no|auto|none)",
                                    RE2::Latin1);
  static const RE2 paths(R"(/[\w./+ -]*(:/[\w./+ -]*)*)", RE2::Latin1);
  static const RE2 plain_setting(R"([\w.,:=;+{}() -]{1,200})", RE2::Latin1);
  static const RE2 mixed_run(R"([A-Za-z]+\d+[A-Za-z]|[A-Za-z]{5,}\d|[a-z][A-Z])", RE2::Latin1);
  if (is_secret_name(name)) return value.empty();
  if (RE2::FullMatch(value, number_or_switch)) return true;
  if (RE2::FullMatch(value, paths)) return !looks_random(value) || file_exists(value);
  return is_library_setting(name) && RE2::FullMatch(value, plain_setting) &&
         !RE2::PartialMatch(value, mixed_run) && !looks_random(value);
}

/// Replaces each match of the pattern's only group by a mark, if `is_secret` returns true for the
/// match's offset and length.
std::string hide_matches(const std::string& text, const RE2& pattern,
                         const std::function<bool(std::size_t, std::size_t)>& is_secret) {
  std::string result;
  std::size_t copied_to = 0;
  re2::StringPiece rest(text);
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, pattern, &found);) {
    const auto offset = static_cast<std::size_t>(found.data() - text.data());
    if (std::string_view(found).starts_with(mark_prefix) || !is_secret(offset, found.size()))
      continue;
    result += text.substr(copied_to, offset - copied_to) + mark_of(std::string(found));
    copied_to = offset + found.size();
  }
  return result + text.substr(copied_to);
}

/// Hides the values of these variables wherever the text has them, unless they are harmless.
std::string hide_values(std::string text, const Texts& env) {
  for (const auto& [name, value] : env) {
    if (text.find(value) != std::string::npos && !value.starts_with('/') &&
        !is_harmless(name, value))
      text = replaced(std::move(text), value, mark_of(value));
  }
  return text;
}

/// Hides the secrets that their context gives away, as after "password=" or in a URL, and the
/// values of variables that have a secret's name or look random.
std::string hide_credentials(std::string text, Texts env) {
  if (text.empty()) return text;
  env.merge(environment());
  std::erase_if(env, [&](const auto& variable) {
    const auto& [name, value] = variable;
    return value.size() < 4 || text.find(value) == std::string::npos ||
           !(is_secret_name(name) || looks_random(value));
  });
  static const RE2 credential(
      R"((?i)(?:(?:password|passwd|secret|token|api[_-]?key)["']?(?:=|: )|--(?:password|token|api-key) |)"
      R"([?&](?:key|sig|[\w-]*signature)=|(?:mysql|mariadb)[^|;&\n]* (?-i:-p)|)"
      R"(bearer |authorization: basic |(?:^|\s)(?:-u|--user) ["']?\w+:)["']?([^\s"'&${][^\s"'&]{3,}))",
      RE2::Latin1);
  static const RE2 in_url(R"(://([^\s/"'$]+|[^\s/"'$:]+:[^\s"'$]*)@)", RE2::Latin1);
  const auto always = [](std::size_t /*offset*/, std::size_t /*length*/) { return true; };
  return hide_matches(hide_matches(hide_values(std::move(text), env), in_url, always), credential,
                      always);
}

/// Calls `visit` with each scalar, its key, and whether it is the value of an environment variable.
/// An item of a list has the list's key.
void visit_scalars(const YAML::Node& node, const std::string& key, bool in_env,
                   const std::function<void(YAML::Node, const std::string&, bool)>& visit) {
  if (node.IsScalar()) return visit(node, key, in_env);
  for (const auto& item : node) {
    if (node.IsSequence()) {
      visit_scalars(item, key, in_env, visit);
      continue;
    }
    // A mapping under an x- key may be the anchor for an `env`, so treat it as one.
    const bool holds_env = in_env || key == "env" || key.starts_with("x-");
    visit_scalars(item.second, item.first.Scalar(), holds_env, visit);
  }
}

}  // namespace

Texts hide_variables(Texts env) {
  for (auto& [name, value] : env) {
    if (!is_harmless(name, value)) value = mark_of(value);
  }
  return env;
}

bool is_library_setting(const std::string& name) {
  static const RE2 setting(
      "(OMP|GOMP|KMP|MKL|OPENBLAS|GOTO|BLIS|VECLIB|NUMEXPR|NUMBA|RAYON|TBB|DNNL|ONEDNN|ATEN|"
      "PYTORCH|TORCH|TORCHINDUCTOR|XLA|MIOPEN|ROCBLAS|HIPBLASLT|HSA|HIP|CUDA|CUDNN|CUBLAS|"
      "NVIDIA_TF32|RADV|ACO|ANV|LP|MALLOC)_.*|GLIBC_TUNABLES|LD_PRELOAD");
  return RE2::FullMatch(name, setting);
}

std::string hide_in_output(std::string text, const Texts& own_env) {
  // These variables are no secret, and their values turn up in paths and messages.
  static const RE2 public_variable(
      "USER|LOGNAME|HOSTNAME|LANG|LANGUAGE|LC_.*|TERM|COLORTERM|SHELL|EDITOR|VISUAL|PAGER|TZ");
  Texts env = own_env;
  env.merge(environment());
  // Skip short values, which would also match text that is no secret.
  std::erase_if(env, [&](const auto& variable) {
    return variable.second.size() < (own_env.contains(variable.first) ? 6 : 8) ||
           RE2::FullMatch(variable.first, public_variable);
  });
  return hide_values(hide_credentials(std::move(text), own_env), env);
}

std::string hide_in_command(std::string text) {
  text = hide_credentials(std::move(text), {});
  const auto is_secret = [&](std::size_t offset, std::size_t length) {
    constexpr const char* separators = " \t\n\"'=<>|;&";
    const std::size_t first = text.find_last_of(separators, offset) + 1;
    const std::size_t end = std::min(text.find_first_of(separators, offset), text.size());
    const std::string word = text.substr(first, end - first);
    const bool is_range_of_commits =
        word.find("..") != std::string::npos && word.find('/') == std::string::npos;
    return looks_random(text.substr(offset, length)) && !is_range_of_commits &&
           !file_exists(word.substr(0, word.find('/', offset - first)));
  };
  // Base64 has slashes, so its parts may be too short to look random.
  static const RE2 base64(R"((?:^|[\s"'=])([A-Za-z0-9+][A-Za-z0-9+/]{31,})(?:$|[\s"'=]))",
                          RE2::Latin1);
  static const RE2 run(R"(([\w+-]{12,}))", RE2::Latin1);
  for (const RE2* pattern : {&base64, &run}) text = hide_matches(text, *pattern, is_secret);
  return text;
}

std::string hide_in_value(const std::string& name, const std::string& value) {
  static const RE2 credential("(?i)token$|secret|passw|api.?key", RE2::Latin1);
  return RE2::PartialMatch(name, credential) && !value.empty() ? mark_of(value)
                                                               : hide_in_command(value);
}

std::string hide_in_campaign(const std::string& text) try {
  const YAML::Node root = YAML::Load(text);
  std::vector<std::pair<YAML::Node, std::string>> changes;
  visit_scalars(root, "", false, [&](const YAML::Node& node, const std::string& key, bool in_env) {
    const std::string& value = node.Scalar();
    const bool is_variable = in_env || key.starts_with("x-");
    const std::string shown =
        is_variable && !is_harmless(key, value) ? mark_of(value) : hide_in_value(key, value);
    if (shown != value) changes.emplace_back(node, shown);
  });
  if (changes.empty() && text.find('#') == std::string::npos) return text;
  for (auto& [node, shown] : changes) node = shown;
  return fmt::format("{}\n# The whole text is {}\n", YAML::Dump(root), mark_of(text));
} catch (const YAML::Exception&) {
  return fmt::format("# The whole text is {}\n", mark_of(text));
}

std::optional<std::string> find_hidden(const std::string& campaign, const std::string& mark) {
  std::optional<std::string> found;
  visit_scalars(YAML::Load(campaign), "", false,
                [&](const YAML::Node& node, const std::string& /*key*/, bool /*in_env*/) {
                  if (mark_of(node.Scalar()) == mark) found = node.Scalar();
                });
  return found;
}

std::string shell_word_for(const std::string& name, const std::string& value,
                           const std::string& campaign_path, const Values& placeholders) {
  const std::string filled = fill_placeholders(value, placeholders);
  if (is_harmless(name, filled)) return shell_quote(filled);
  // Name the program by its full path. If the shell did not find it, the value would be empty.
  std::string line = fmt::format("{} reveal {} {}", shell_quote(installed_program().native()),
                                 shell_quote(campaign_path), mark_of(value));
  for (const auto& [key, filling] : placeholders) {
    if (fill_placeholders(value, {{key, filling}}) != value)
      line += " " + shell_quote(key + "=" + to_text(filling));
  }
  return "\"$(" + line + ")\"";
}

}  // namespace decodebench::campaign
