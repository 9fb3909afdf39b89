// Defines the settings that say how a case is measured, and reads them from a campaign.
#pragma once

#include <optional>
#include <span>

#include "core/campaign/hard_settings.hpp"
#include "core/campaign/node.hpp"
#include "core/protocol/descriptions.hpp"
#include "core/records/run.hpp"

namespace decodebench::campaign {

enum class Pairing : std::uint8_t { automatic, whole, sliced };

/// One case's settings. settings_table() gives the meaning and the default of each.
struct Settings {
  std::optional<std::int64_t> iterations;
  std::optional<std::int64_t> calls_per_sample;
  std::optional<std::int64_t> warmup;
  std::optional<std::int64_t> replicates;
  double precision_percent = 0;
  Seconds time_budget{};
  double threshold_percent = 0;
  std::optional<double> tolerance;
  Seconds timeout{};
  std::optional<InputFile> input;
  bool varies_input = true;
  bool repeat_inputs = false;
  bool cold_cache = false;
  Stage stage = Stage::run;
  double case_weight = 0;
  std::optional<std::string> skip;
  std::size_t input_ring = 0;
  Seconds sample_time{};
  Pairing pairing = Pairing::automatic;
  Seconds slice_time{0.02};
  bool full_pictures = true;
  bool judges_cpu_time = false;
  std::string suite = "auto";
  HardSelection hard_inputs;
  std::vector<Domain> domains;
  Arguments arguments;  ///< The same settings by their keys, for the variants and the store.
};

/// Describes every setting. Add no more at a case's top level, where a new name could collide with
/// a plugin's parameter. New settings go under `measure:`, and are spelt "measure.NAME" here.
std::span<const ParameterInfo> settings_table();
/// Returns whether this key already has a meaning in a case, so that no parameter may use it.
bool is_reserved(const std::string& name);

/// Reads the settings among a case's entries.
Settings read_settings(const std::vector<Node>& entries, const Location& owner);

}  // namespace decodebench::campaign
