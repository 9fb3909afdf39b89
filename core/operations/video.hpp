// An output tensor as video files, which ffmpeg encodes.
#pragma once

#include <filesystem>
#include <span>

#include "core/protocol/descriptions.hpp"

namespace decodebench::operations {

/// By its extension.
bool is_video_file(const std::filesystem::path& file);
/// Throws an InputError unless ffmpeg is here and can write such a file, so that no long decode is
/// lost for want of it.
void require_encoder(const std::filesystem::path& file);

/// The contents of such a file for each clip of the first output, which must have pictures.
std::vector<std::string> encode_videos(const std::filesystem::path& like, const Problem& problem,
                                       std::span<const float> values, double frames_per_second);

}  // namespace decodebench::operations
