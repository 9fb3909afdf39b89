#include "core/system/temporary_folder.hpp"

#include <cstdlib>

#include "core/base/error.hpp"

namespace decodebench::system {

TemporaryFolder::TemporaryFolder() {
  std::string name =
      std::filesystem::absolute(std::filesystem::temp_directory_path()) / "decodebench-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_system_error("make the folder " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace decodebench::system
