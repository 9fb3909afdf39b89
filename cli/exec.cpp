// `decodebench exec` makes one call on the user's data and saves the output.
#include <fmt/format.h>

#include <iostream>

#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"
#include "core/operations/one_call.hpp"

namespace decodebench::cli {
namespace {

ExitCode exec(const Invocation& invocation) {
  const std::string fps_text = invocation.value("fps").value_or("24");
  const double fps = parse_real(fps_text).value_or(0);
  if (fps < 0.01 || fps > 1000)
    throw InputError("--fps " + fps_text + ": give a number from 0.01 to 1000");
  catch_interrupts();
  campaign::Plan plan =
      operations::plan_call({invocation.operands[0], invocation.operands[1],
                             invocation.value("input"), load_options(invocation)});
  operations::apply_tuning(plan, invocation.store_path(), invocation.has("tuned"));
  const auto [time, remarks, files] = operations::call_once(plan, invocation.value("output"), fps);
  for (const std::string& remark : remarks) print_status(remark);
  const campaign::PlannedVariant& variant = plan.variants.front();
  std::string line = fmt::format(
      "{} on {}: {} in {} (one cold call)", variant.name, variant.device.label(),
      fmt::join(plan.cases.front().problem.outputs.front().shape, "x"), format_time(time));
  if (!files.empty())
    line += "; wrote " + files.front() + (files.size() > 1 ? " to " + files.back() : "");
  std::cout << printable(line) << '\n';
  return ExitCode::done;
}

}  // namespace

Command exec_command() {
  return {.name = "exec",
          .operands = "WORKLOAD VARIANT",
          .summary = "Make one call on your own data, and save the output",
          .long_help = R"(
Without --input, the input is seeded noise. Several pictures or clips give numbered files: out-0001.png, ...
A video (.mp4, .mov, .mkv or .webm) needs ffmpeg.
A .safetensors file holds one fp32 tensor, 'output', unclamped. Nothing is stored or compared.

Examples:
  decodebench exec vae_decode optimized --set weights=vae.safetensors --input a.latent -o a.png
  decodebench exec vae_decode optimized --set weights=wan.safetensors --input a.latent -o a.mp4 --fps 16
  decodebench exec vae_decode original --set weights=my-model/ --set tile_size=512 \
      --input latents.safetensors:sample -o out.safetensors
)",
          .flags = Flags()
                       .repeated(
                           "set", "KEY=VALUE",
                           "A parameter, an option of the variant, device or seed; may be repeated")
                       .value("input", "FILE[:TENSOR]", "A .safetensors or .latent file")
                       .value("output,o", "FILE", "A .png, a video or a .safetensors file")
                       .value("fps", "N", "A video's frames a second; 24 by default")
                       .boolean("tuned", tuned_help)
                       .store()
                       .plugin_path(),
          .run = exec};
}

}  // namespace decodebench::cli
