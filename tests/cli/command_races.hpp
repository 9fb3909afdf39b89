// Races of commands, with three runs each.
#pragma once

#include "tests/support/program.hpp"

namespace decodebench::test {

class CommandRaces : public ProgramTest {
 protected:
  // NOLINTNEXTLINE(modernize-use-nodiscard): some tests want only what it leaves behind
  Ran race(std::vector<std::string> words) const {
    words.insert(words.begin(), {"race", "--format=json", "--runs=3"});
    return decodebench(words);
  }
  [[nodiscard]] nlohmann::json results(const std::vector<std::string>& words) const {
    return race(words).json()["results"];
  }
  static std::vector<std::string> column(const nlohmann::json& list, const char* key) {
    std::vector<std::string> all;
    for (const nlohmann::json& item : list) all.push_back(item[key]);
    return all;
  }
  [[nodiscard]] std::string letters(const std::string& file) const {
    return read_file(scratch_ / file);
  }
};

}  // namespace decodebench::test
