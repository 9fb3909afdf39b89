#include "tests/support/program.hpp"

#include <fcntl.h>

#include <fstream>
#include <thread>

#include "core/base/descriptor.hpp"

namespace decodebench::test {

nlohmann::json Ran::json() const {
  const auto parsed = nlohmann::json::parse(out, nullptr, false);
  if (parsed.is_discarded()) throw std::runtime_error("no JSON in the output; it said: " + err);
  return parsed;
}

std::unique_ptr<system::Process> ProgramTest::start(const std::vector<std::string>& words,
                                                    const std::string& name) const {
  const auto create = [&](const char* ending) {
    return Descriptor(
        ::open((scratch_ / (name + ending)).c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600));
  };
  const Descriptor out = create(".out");
  const Descriptor err = create(".err");
  std::vector<std::string> command{"env", "--chdir", scratch_.path()};
  command.insert(command.end(), launcher_.begin(), launcher_.end());
  command.push_back(program_);
  command.insert(command.end(), words.begin(), words.end());
  return std::make_unique<system::Process>(command, env_, std::vector{-1, out.get(), err.get()});
}

Ran ProgramTest::wait(const system::Process& process, const std::string& name) const {
  while (true) {
    if (const auto ending = process.exit_status()) {
      return {ending->number + (ending->by_signal ? 1000 : 0),
              read_file(scratch_ / (name + ".out")), read_file(scratch_ / (name + ".err"))};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

std::size_t ProgramTest::descendants() const {
  // All inherit this, whatever becomes of their parents. A zombie has no environment.
  const std::string mark = "DECODEBENCH_LOCKS=" + scratch_.path().string();
  std::size_t count = 0;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::ifstream environment(process.path() / "environ");
    for (std::string variable; std::getline(environment, variable, '\0');) {
      count += variable == mark ? 1 : 0;
    }
  }
  return count;
}

bool eventually(const std::function<bool()>& condition) {
  for (int tick = 0; tick < 6000; ++tick) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

nlohmann::json row(const nlohmann::json& list, const nlohmann::json& fields) {
  for (const nlohmann::json& item : list) {
    nlohmann::json patched = item;
    patched.update(fields);
    if (patched == item) return item;
  }
  throw std::runtime_error("no row with " + fields.dump() + " in " + list.dump());
}

}  // namespace decodebench::test
