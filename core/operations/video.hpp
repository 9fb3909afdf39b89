// Encodes an output tensor as video files, using ffmpeg.
#pragma once

#include <filesystem>
#include <span>

#include "core/protocol/descriptions.hpp"

namespace decodebench::operations {

/// Whether the file's extension is that of a supported video format.
bool is_video_file(const std::filesystem::path& file);
/// Throws an InputError unless ffmpeg is installed and can write this format. Call it before a long
/// decode, so that the result is not lost.
void require_encoder(const std::filesystem::path& file);

/// Encodes each clip of the first output in the format of `file`, and returns the files' contents.
/// That output must hold pictures.
std::vector<std::string> encode_videos(const std::filesystem::path& file, const Problem& problem,
                                       std::span<const float> values, double frames_per_second);

}  // namespace decodebench::operations
