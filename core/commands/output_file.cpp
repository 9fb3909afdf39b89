#include "core/commands/output_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "core/protocol/messages.hpp"
#include "core/system/reaper.hpp"

namespace decodebench::commands {

OutputFile::OutputFile(std::filesystem::path path, std::string name)
    : path_(std::move(path)), name_(std::move(name)), before_(stamps_of({path_})) {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0) return;
  if (!S_ISREG(status.st_mode))
    throw Failure(Status::error, name_ + " is no plain file, so it cannot be compared");
  // A write shows in the file's dates only after the file system's clock has ticked. Some file
  // systems count whole seconds.
  using namespace std::chrono;
  const system_clock::duration tick = status.st_mtim.tv_nsec == 0 ? 2000ms : 11ms;
  const auto age = system_clock::now().time_since_epoch() - seconds(status.st_mtim.tv_sec) -
                   nanoseconds(status.st_mtim.tv_nsec);
  if (age > -tick) std::this_thread::sleep_for(tick - age);
}

CommandOutput OutputFile::read(const std::string& own_path) const {
  std::ifstream file(path_, std::ios::binary);
  if (!file || !std::filesystem::is_regular_file(path_) || !first_changed_file(before_))
    throw Failure(Status::wrong, "it did not write the file " + name_);
  CommandOutput output(name_, own_path);
  std::string piece(1U << 20U, '\0');
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    output.add({piece.data(), static_cast<std::size_t>(file.gcount())});
  output.finish();
  return output;
}

void clear_output(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return;
  // A command may have linked one of its inputs here, and that input must not be emptied.
  if (fs::is_symlink(path, error)) return;
  const bool has_other_names = fs::hard_link_count(path, error) > 1;
  if (!has_other_names) fs::resize_file(path, 0, error);
  if (has_other_names || error) fs::remove(path, error);
  fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::years(20), error);
}

MovedAside::MovedAside(const std::filesystem::path& path)
    : path_(path),
      aside_(path.parent_path() /
             fmt::format(".{}.decodebench-{}", path.filename().c_str(), ::getpid())) {
  system::move_on_exit(std::filesystem::absolute(aside_), std::filesystem::absolute(path_));
  std::error_code error;
  std::filesystem::rename(path_, aside_, error);
  if (error)
    throw Failure(Status::error,
                  fmt::format("cannot move {} aside: {}", path.c_str(), error.message()));
  // An empty file takes its place, for commands that open it without creating it.
  const std::ofstream empty(path_);
  clear_output(path_);
}

MovedAside::~MovedAside() {
  std::error_code ignored;
  std::filesystem::rename(aside_, path_, ignored);
}

}  // namespace decodebench::commands
