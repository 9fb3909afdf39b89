#include "core/analysis/differences.hpp"

#include <fmt/core.h>

namespace decodebench::analysis {

Texts case_traits(const Values& parameters, const Texts& fingerprints, const Values& settings) {
  Texts traits;
  for (const auto& [name, value] : parameters) traits[name] = to_text(value);
  for (const auto& [name, hash] : fingerprints) traits[name + " hash"] = hash.substr(0, 8);
  for (const char* name : {"inputs", "cache", "stage"}) {
    if (settings.contains(name)) traits[name] = to_text(settings.at(name));
  }
  return traits;
}

Texts variant_traits(const Values& options, const Texts& env) {
  Texts traits = env;
  for (const auto& [name, value] : options) traits[name] = to_text(value);
  return traits;
}

Texts machine_traits(const Machine& machine) {
  Texts traits{{"host", machine.host},
               {"cpu", machine.cpu},
               {"cores", machine.cores > 0 ? std::to_string(machine.cores) : ""}};
  std::erase_if(traits, [](const auto& trait) { return trait.second.empty(); });
  return traits;
}

std::vector<std::string> differences(const Texts& before, const Texts& after) {
  Texts all = before;
  all.insert(after.begin(), after.end());
  std::vector<std::string> found;
  for (const auto& [name, either] : all) {
    const auto text = [&, &key = name](const Texts& side) {
      return side.contains(key) ? side.at(key) : "none";
    };
    if (text(before) != text(after))
      found.push_back(fmt::format("{}: {}, then {}", name, text(before), text(after)));
  }
  return found;
}

}  // namespace decodebench::analysis
