// A git repository in the scratch folder's `repo`.
#pragma once

#include "core/base/text.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {

class InRepository : public ShellTest {
 protected:
  void SetUp() override {
    if (lacks("git --version")) GTEST_SKIP() << "no git";
    env_.insert({{"GIT_CONFIG_GLOBAL", "/dev/null"},
                 {"GIT_AUTHOR_NAME", "test"},
                 {"GIT_AUTHOR_EMAIL", "test@localhost"},
                 {"GIT_COMMITTER_NAME", "test"},
                 {"GIT_COMMITTER_EMAIL", "test@localhost"},
                 {"FIXTURES", build_file("tests/fixtures")},
                 {"SCRATCH", scratch_.path()}});
    env_["DECODEBENCH_CACHE"] = scratch_ / "cache";
    ASSERT_EQ(shell("git init --quiet --initial-branch=main 'my repo'").code, 0);
    launcher_ = {"env", "--chdir", "my repo"};
  }

  /// What these lines of shell print in the repository, where they must succeed.
  // NOLINTNEXTLINE(modernize-use-nodiscard): most callers want only what it does
  std::string in_repository(const std::string& lines) {
    const Ran ran =
        shell("commit() { git add -A; git commit --quiet --allow-empty -m \"$1\"; }\n" + lines);
    if (ran.code != 0) throw std::runtime_error(ran.err);
    return std::string(trim(ran.out));
  }
  [[nodiscard]] std::vector<std::string> with_store(std::vector<std::string> words) const {
    words.insert(words.end(), {"--db", scratch_ / "store.db"});
    return words;
  }
  // NOLINTNEXTLINE(modernize-use-nodiscard): likewise
  Ran with(const std::vector<std::string>& words) const { return decodebench(with_store(words)); }
};

}  // namespace decodebench::test
