// The conv2d workload and its reference.
#include <fmt/core.h>

#include "conv2d/command.hpp"
#include "conv2d/inputs.hpp"
#include "conv2d/reference.hpp"

namespace conv2d {
namespace {

using plugin::Case;

/// Reports the command's parameters to the host, and returns the problem that they describe.
Problem with_command(const Case& item, std::span<const dcb_parameter> table) {
  const Command command = parse_command(item.parameters.text("command"));
  std::vector<dcb_argument> arguments;
  for (const dcb_parameter& parameter : table) {
    const char* name = parameter.name;
    const bool set_by_command = command.numbers.contains(name) || command.texts.contains(name);
    if (set_by_command && item.parameters.given(name)) {
      throw plugin::Invalid(name, fmt::format("the command sets {}; leave it out", name));
    }
    if (command.numbers.contains(name)) {
      const std::int64_t number = command.numbers.at(name);
      if (number < 1 || static_cast<double>(number) > parameter.maximum) {
        throw plugin::Invalid(
            "command", fmt::format("the command makes {} {}; it must be from 1 to {}", name, number,
                                   parameter.maximum));
      }
      arguments.push_back({name, {DCB_TYPE_INTEGER, number}});
    } else if (set_by_command) {
      arguments.push_back({name, {DCB_TYPE_TEXT, 0, 0, command.texts.at(name).c_str()}});
    } else if (parameter.type == DCB_TYPE_BOOL) {
      arguments.push_back({name, {DCB_TYPE_BOOL, item.parameters.flag(name) ? 1 : 0}});
    }
    if (set_by_command) item.host.note(DCB_NOTE_PARAMETER, name, arguments.back().value);
  }
  return Problem(plugin::Arguments({arguments.data(), arguments.size()}));
}

struct Conv2d {
  static constexpr std::array<dcb_parameter, 16> parameters{{
      {"batch_size", DCB_TYPE_INTEGER, "Images in one call", "1", nullptr, 1, 65536},
      {"groups", DCB_TYPE_INTEGER, "Each filter sees the channels of its own group", "1", nullptr,
       1, 65536},
      {"channels", DCB_TYPE_INTEGER, "Of the input, in all groups", "64", nullptr, 1, 65536},
      {"filters", DCB_TYPE_INTEGER, "Channels of the result, in all groups", "64", nullptr, 1,
       65536},
      {"height", DCB_TYPE_INTEGER, "Of the input", "56", nullptr, 1, 16384},
      {"width", DCB_TYPE_INTEGER, "Of the input", "56", nullptr, 1, 16384},
      {"filter", DCB_TYPE_TEXT, "Its size: 3, or ROWSxCOLUMNS", "3"},
      {"stride", DCB_TYPE_TEXT, "Written likewise", "1"},
      {"dilation", DCB_TYPE_TEXT, "Written likewise", "1"},
      {"padding", DCB_TYPE_TEXT, "Written likewise, or TOPxLEFTxBOTTOMxRIGHT", "0"},
      {"upsample", DCB_TYPE_BOOL, "The input is first enlarged twofold, as in the decoders",
       "false"},
      {"bias", DCB_TYPE_BOOL, "Adds a number for each filter", "false"},
      {"residual", DCB_TYPE_BOOL, "Then adds a skip connection, which is an input", "false"},
      {"relu", DCB_TYPE_BOOL, "Then applies a ReLU", "false"},
      {"dtype", DCB_TYPE_TEXT, "Of the input and the filters, for variants that name none", "fp32",
       "fp32|fp16|bf16|int8"},
      {"command", DCB_TYPE_TEXT,
       "A ckProfiler grouped_conv_fwd or MIOpenDriver conv command line, in place of the sizes and "
       "the dtype"},
  }};
  /// Every type holds the data exactly and accumulates in 32 bits, so the tolerances are tight.
  static constexpr std::array<dcb_tolerance, 4> tolerances{
      {{"fp32", 1e-4}, {"fp16", 1e-4}, {"bf16", 1e-4}, {"int8", 0}}};

  static constexpr std::array check_cases{
      "channels=16 filters=24 height=9 width=11 padding=1",
      "channels=3 filters=5 height=1 width=1 filter=1",
      "channels=16 filters=19 height=5 width=6 padding=1 batch_size=2 "
      "bias=yes residual=yes relu=yes",
      "channels=16 filters=16 height=3 width=5 padding=1 upsample=yes bias=yes",
      "channels=6 filters=9 groups=3 height=11 width=9 filter=3x2 stride=2x1 dilation=1x3 "
      "padding=0x1x2x3"};

  static dcb_problem resolve(const Case& item) {
    if (!item.file.empty())
      throw plugin::Invalid("input",
                            "conv2d makes its own inputs, which every type must hold exactly");
    const Problem p =
        item.parameters.has("command") ? with_command(item, parameters) : Problem(item.parameters);
    constexpr std::array<dcb_dtype, 4> types{
        {plugin::fp32, {DCB_DTYPE_FLOAT, 16, 1}, {DCB_DTYPE_BFLOAT, 16, 1}, {DCB_DTYPE_INT, 8, 1}}};
    for (std::size_t i = 0; i < types.size(); ++i) {
      item.host.input(dtype_names.at(i), {p.batch, p.down.length, p.across.length, p.channels},
                      types.at(i));
    }
    const std::vector result{p.batch, p.result_length(p.down), p.result_length(p.across),
                             p.filters};
    if (p.residual) item.host.input("residual", result);
    item.host.output("output", result);
    return {.flop = p.flop()};
  }

  static void make_inputs(const Case& /*item*/, std::uint64_t seed, plugin::Tensors inputs) {
    make_conv_inputs(seed, inputs);
  }

  static std::vector<plugin::HardInput> hard_inputs(const Case& /*item*/) {
    return hard_conv_inputs();
  }
  static void make_hard_input(const Case& /*item*/, std::string_view kind, plugin::Tensors inputs) {
    make_hard_conv_input(kind, inputs);
  }
};

}  // namespace
}  // namespace conv2d

DECODEBENCH_PLUGIN(
    "conv2d", DECODEBENCH_VERSION,
    workload<conv2d::Conv2d>("conv2d", "reference",
                             "A grouped 2-D convolution, with fused bias, skip and ReLU"),
    variant<conv2d::Reference>("conv2d", "reference", "cpu", "Exact, in integers"))
