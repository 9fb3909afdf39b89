// Runs a fuzz target on its kept inputs: the seeds, and whatever fuzzing has found.
#pragma once

#include "tests/fuzz/targets.hpp"
#include "tests/support/program.hpp"

namespace decodebench::fuzz {

/// Those whose names start with "good" must be accepted, and the others refused.
inline void replay(const std::string& name, bool (*target)(const std::string&)) {
  for (const auto& file :
       std::filesystem::directory_iterator(test::source_file("tests/fuzz/inputs/" + name))) {
    SCOPED_TRACE(file.path());
    EXPECT_EQ(target(read_file(file)), file.path().filename().string().starts_with("good"));
  }
}

}  // namespace decodebench::fuzz
