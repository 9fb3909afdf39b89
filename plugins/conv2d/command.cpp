#include "conv2d/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <sstream>

#include "conv2d/problem.hpp"

namespace conv2d {
namespace {

using Argv = std::span<const std::string>;

[[noreturn]] void throw_invalid(const std::string& what) { throw plugin::Invalid("command", what); }

std::int64_t parse_number(const std::string& word) {
  std::int64_t number = -1;
  const char* end = word.data() + word.size();
  if (std::from_chars(word.data(), end, number).ptr != end || number < 0 || number > 65536) {
    throw_invalid(
        fmt::format("the command has '{}' where a whole number up to 65536 belongs", word));
  }
  return number;
}

/// Parses ckProfiler's arguments: the type, five or six more flags, the number of dimensions,
/// G N K C (where K and C are per group), and then a pair each for the filter, the image, the
/// strides, the dilations and the two paddings.
Command parse_ck_profiler(Argv argv) {
  std::vector<std::int64_t> numbers;
  for (const std::string& word : argv) {
    if (word.starts_with("--")) break;
    numbers.push_back(parse_number(word));
  }
  for (const std::size_t flags : {6, 7}) {
    if (numbers.size() <= flags || numbers.size() != flags + 5 + 6 * numbers[flags]) continue;
    if (numbers[flags] != 2)
      throw plugin::Unsupported(fmt::format("it is a {}-D convolution", numbers[flags]));
    if (numbers[0] >= std::ssize(dtype_names))
      throw plugin::Unsupported(fmt::format("there is no data type {} here", numbers[0]));
    const std::int64_t* n = &numbers[flags + 1];
    const auto pair = [&](int first) { return fmt::format("{}x{}", n[first], n[first + 1]); };
    return {{{"groups", n[0]},
             {"batch_size", n[1]},
             {"filters", n[0] * n[2]},
             {"channels", n[0] * n[3]},
             {"height", n[6]},
             {"width", n[7]}},
            {{"dtype", dtype_names.at(numbers[0])},
             {"filter", pair(4)},
             {"stride", pair(8)},
             {"dilation", pair(10)},
             {"padding", pair(12) + "x" + pair(14)}}};
  }
  throw_invalid(
      fmt::format("grouped_conv_fwd takes 23 or 24 numbers in two dimensions, and this has {}",
                  numbers.size()));
}

class DriverFlags {
 public:
  explicit DriverFlags(Argv argv) {
    for (std::size_t i = 0; i < argv.size(); i += 2) {
      if (!argv[i].starts_with('-') || i + 1 == argv.size()) {
        throw_invalid(
            fmt::format("the command has '{}' where a flag and its value belong", argv[i]));
      }
      values_[argv[i]] = argv[i + 1];
    }
  }

  [[nodiscard]] std::string text(const char* short_flag, const std::string& name,
                                 const char* fallback) const {
    if (values_.contains(short_flag)) return values_.at(short_flag);
    return values_.contains("--" + name) ? values_.at("--" + name) : fallback;
  }
  [[nodiscard]] std::int64_t number(const char* short_flag, const std::string& name,
                                    const char* fallback) const {
    return parse_number(text(short_flag, name, fallback));
  }
  [[nodiscard]] std::string pair(const char* down, const char* across, const std::string& stem,
                                 const char* fallback) const {
    return fmt::format("{}x{}", number(down, stem + "_h", fallback),
                       number(across, stem + "_w", fallback));
  }

 private:
  std::map<std::string, std::string> values_;
};

/// Parses MIOpenDriver's flags, with its defaults. Layout, timing and checking flags are ignored.
Command parse_miopen_driver(const std::string& operation, Argv argv) {
  const std::map<std::string, std::string> types{
      {"conv", "fp32"}, {"convfp16", "fp16"}, {"convbfp16", "bf16"}, {"convint8", "int8"}};
  if (!types.contains(operation))
    throw plugin::Unsupported(fmt::format("there is no {} here", operation));
  const DriverFlags flags(argv);
  const std::int64_t directions = flags.number("-F", "forw", "0");
  if (directions != 0 && directions % 2 == 0)
    throw plugin::Unsupported("it is a backward convolution");
  if (flags.text("-m", "mode", "conv") != "conv")
    throw plugin::Unsupported("it is a transposed convolution");
  if (flags.number("-_", "spatial_dim", "2") != 2)
    throw plugin::Unsupported("it is a 3-D convolution");
  if (flags.text("-z", "pad_mode", "default") != "default")
    throw plugin::Unsupported("its padding is by a mode; give -p and -q");
  if (flags.number("-b", "bias", "0") != 0)
    throw_invalid("leave -b out of the command, and give the case 'bias: true'");
  return {{{"batch_size", flags.number("-n", "batchsize", "100")},
           {"groups", flags.number("-g", "group_count", "1")},
           {"channels", flags.number("-c", "in_channels", "3")},
           {"filters", flags.number("-k", "out_channels", "32")},
           {"height", flags.number("-H", "in_h", "32")},
           {"width", flags.number("-W", "in_w", "32")}},
          {{"dtype", types.at(operation)},
           {"filter", flags.pair("-y", "-x", "fil", "3")},
           {"stride", flags.pair("-u", "-v", "conv_stride", "1")},
           {"dilation", flags.pair("-l", "-j", "dilation", "1")},
           {"padding", flags.pair("-p", "-q", "pad", "0")}}};
}

}  // namespace

Command parse_command(const std::string& line) {
  std::istringstream stream(line);
  const std::vector<std::string> argv{std::istream_iterator<std::string>(stream), {}};
  const auto operation = std::ranges::find_if(argv, [](const std::string& word) {
    return (word.starts_with("grouped_conv_") || word.starts_with("conv")) &&
           word.find_first_of("/.:") == std::string::npos;
  });
  if (operation == argv.end())
    throw_invalid("a command is 'ckProfiler grouped_conv_fwd ...' or 'MIOpenDriver conv ...'");
  const Argv rest(operation + 1, argv.end());
  if (operation->starts_with("conv")) return parse_miopen_driver(*operation, rest);
  if (*operation != "grouped_conv_fwd")
    throw plugin::Unsupported(fmt::format("there is no {} here", *operation));
  return parse_ck_profiler(rest);
}

}  // namespace conv2d
