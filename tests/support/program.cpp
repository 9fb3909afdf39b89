#include "tests/support/program.hpp"

#include <fcntl.h>

#include <thread>

#include "core/base/descriptor.hpp"

namespace decodebench::test {

nlohmann::json Ran::json() const {
  const auto parsed = nlohmann::json::parse(out, nullptr, false);
  if (parsed.is_discarded()) throw std::runtime_error("no JSON in the output; it said: " + err);
  return parsed;
}

std::unique_ptr<runner::Process> ProgramTest::start(const std::vector<std::string>& words) const {
  const auto create = [&](const char* name) {
    return Descriptor(::open((scratch_ / name).c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600));
  };
  const Descriptor out = create(".out");
  const Descriptor err = create(".err");
  std::vector<std::string> command{"env", "--chdir", scratch_.path(), program_};
  command.insert(command.end(), words.begin(), words.end());
  return std::make_unique<runner::Process>(command, env_, std::vector{-1, out.get(), err.get()});
}

Ran ProgramTest::wait(const runner::Process& process) const {
  while (true) {
    if (const auto ending = process.ending()) {
      return {ending->number + (ending->by_signal ? 1000 : 0), read_file(scratch_ / ".out"),
              read_file(scratch_ / ".err")};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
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
