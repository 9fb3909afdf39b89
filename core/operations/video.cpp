#include "core/operations/video.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/pictures/png.hpp"
#include "core/system/process.hpp"

namespace decodebench::operations {
namespace {

/// Few players open anything but 4:2:0, which needs an even width and height. Without the colour
/// tags, they guess the colour space from the size.
constexpr const char* compatibility_flags =
    " -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p "
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

const Texts& encodings() {
  static const Texts all{{".mp4", "-f mp4 -c:v libx264 -crf 16"},
                         {".mov", "-f mov -c:v libx264 -crf 16"},
                         {".mkv", "-f matroska -c:v libx264 -crf 16"},
                         {".webm", "-f webm -c:v libvpx-vp9 -crf 20 -b:v 0"}};
  return all;
}

/// Encodes one clip. `frames` holds its frames in order, as rows of 1, 3 or 4 interleaved channels.
/// Alpha is dropped.
std::string encode_clip(const std::filesystem::path& file, const Descriptor& frames,
                        std::int64_t channels, std::int64_t height, std::int64_t width,
                        double rate) {
  const Descriptor encoded = system::memory_file();
  const auto path_of = [](const Descriptor& descriptor) {
    return fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor.get());
  };
  const system::ProcessResult result = system::run_and_capture(
      split(fmt::format(
                "ffmpeg -nostdin -v error -y -f rawvideo -pix_fmt {} -s {}x{} -r {} -i {} {}{} {}",
                channels == 4   ? "rgba"
                : channels == 3 ? "rgb24"
                                : "gray",
                width, height, rate, path_of(frames),
                encodings().at(lower_case(file.extension().string())), compatibility_flags,
                path_of(encoded)),
            ' '));
  if (result.exited_with(0)) return system::read_memory_file(encoded);
  throw InputError(fmt::format("-o {}: {}; or name a .png or a .safetensors file", file.c_str(),
                               result.exited_with(127)
                                   ? "a video needs ffmpeg on the PATH, so install that"
                                   : "ffmpeg cannot write it: " + result.err));
}

void append_to(const Descriptor& file, std::span<const std::uint8_t> bytes) {
  if (::write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
    throw_system_error("hold the video's frames");
}

}  // namespace

bool is_video_file(const std::filesystem::path& file) {
  return encodings().contains(lower_case(file.extension().string()));
}

void require_encoder(const std::filesystem::path& file) {
  const Descriptor frame = system::memory_file();
  append_to(frame, std::vector<std::uint8_t>(256));
  encode_clip(file, frame, 1, 16, 16, 1);
}

std::vector<std::string> encode_videos(const std::filesystem::path& file, const Problem& problem,
                                       std::span<const float> values, double frames_per_second) {
  const pictures::PictureLayout layout(problem);
  std::vector<std::string> files;
  for (std::int64_t clip = 0; clip < layout.batch; ++clip) {
    const Descriptor frames = system::memory_file();
    for (std::int64_t frame = 0; frame < layout.frames; ++frame)
      append_to(frames, pictures::pixels_of(problem, values, clip * layout.frames + frame));
    files.push_back(
        encode_clip(file, frames, layout.channels, layout.height, layout.width, frames_per_second));
  }
  return files;
}

}  // namespace decodebench::operations
