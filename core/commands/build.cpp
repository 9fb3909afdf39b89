#include "core/commands/build.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <thread>

namespace decodebench::commands {

system::Launch build_launch(const campaign::Relocation& tree, const std::string& build,
                            Seconds timeout) {
  return {{"sh", "-c", build},
          tree.relocate(std::filesystem::current_path()),
          tree.redirect_env({}),
          timeout};
}

void prepare_rebuild(const campaign::Relocation& tree) {
  // Wait, since CMake's installer treats dates within a second of each other as equal.
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  for (const std::string& file : tree.changed_files)
    ::utimensat(AT_FDCWD, (tree.to / file).c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

}  // namespace decodebench::commands
