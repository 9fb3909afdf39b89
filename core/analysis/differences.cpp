#include "core/analysis/differences.hpp"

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

}  // namespace decodebench::analysis
