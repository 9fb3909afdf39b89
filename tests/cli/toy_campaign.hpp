// Campaigns on the toy workload of tests/fixtures.
#pragma once

#include "tests/support/program.hpp"

namespace decodebench::test {

class ToyCampaign : public ProgramTest {
 protected:
  /// Writes toy.yaml. Unless `rest` says otherwise, it takes 6 samples on the CPU.
  void write(const std::string& variants,
             const std::string& rest = "defaults: {iterations: 6}") const {
    scratch_.write("toy.yaml", "workload: toy\ndevice: cpu\nplugins: ['" + fixture("toy") +
                                   "']\nvariants: " + variants + "\n" + rest);
  }
  // NOLINTNEXTLINE(modernize-use-nodiscard): some tests want only what it leaves behind
  Ran run(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"run", "toy.yaml", "--format", "json"});
    return decodebench(flags);
  }
};

}  // namespace decodebench::test
