#include "devices/vulkan/shaders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <decodebench/plugin.hpp>

namespace vulkan {
namespace {

namespace plugin = decodebench::plugin;

constexpr VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, DCB_VULKAN_ARGUMENT_BYTES};

void validate_shader(const dcb_vulkan_shader& source, const dcb_vulkan_gpu& gpu) {
  constexpr std::uint32_t magic = 0x07230203;
  if (source.code_bytes < 20 || source.code_bytes % 4 != 0 || source.code[0] != magic)
    throw plugin::Error(DCB_ERROR, "a shader's code is not SPIR-V");
  if (source.subgroup != 0 &&
      (!std::has_single_bit(source.subgroup) || source.subgroup < gpu.least_subgroup ||
       source.subgroup > gpu.most_subgroup)) {
    throw plugin::Unsupported(fmt::format("this GPU has no subgroups of {}", source.subgroup));
  }
}

}  // namespace

Shaders::Shaders(Context& context, Queue& queue)
    : context_(context),
      queue_(queue),
      layout_(context.make(
          context.vk.CreatePipelineLayout, context.vk.DestroyPipelineLayout,
          VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &arguments},
          "make a pipeline layout")) {}

VkPipeline Shaders::make(const dcb_vulkan_shader& source) {
  const Functions& vk = context_.vk;
  validate_shader(source, context_.card.info);
  const Owned<VkShaderModule> code =
      context_.make(vk.CreateShaderModule, vk.DestroyShaderModule,
                    VkShaderModuleCreateInfo{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr,
                                             0, source.code_bytes, source.code},
                    "load a shader");
  std::vector<VkSpecializationMapEntry> entries(source.constant_count);
  for (std::uint32_t id = 0; id < entries.size(); ++id) entries[id] = {id, 4 * id, 4};
  const VkSpecializationInfo constants{source.constant_count, entries.data(), 4 * entries.size(),
                                       source.constants};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      source.subgroup};
  VkComputePipelineCreateInfo create_info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = code.get(),
                .pName = "main",
                .pSpecializationInfo = &constants},
      .layout = layout_.get()};
  if (source.subgroup != 0) {
    create_info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (context_.card.controls_subgroup_size) create_info.stage.pNext = &size;
  }
  VkPipeline created = nullptr;
  check(vk.CreateComputePipelines(context_.device(), nullptr, 1, &create_info, nullptr, &created),
        "compile a shader");
  return created;
}

void Shaders::drop(VkPipeline shader) noexcept {
  queue_.wait_ignoring_errors();
  context_.vk.DestroyPipeline(context_.device(), shader, nullptr);
}

void Shaders::dispatch(const dcb_vulkan_dispatch& what) {
  constexpr std::uint64_t row = DCB_VULKAN_ROW;
  if (what.argument_bytes > arguments.size || what.argument_bytes % 4 != 0 ||
      what.groups > row * row) {
    throw plugin::Error(
        DCB_ERROR, "a dispatch takes up to 2^30 groups, and up to 32 whole words of arguments");
  }
  const Functions& vk = context_.vk;
  const Rates& rates = context_.card.rates;
  const double time =
      what.flop / rates.flop + what.matrix_flop / rates.matrix_flop + what.bytes / rates.bytes;
  const auto record = [&](VkCommandBuffer commands, std::uint64_t first, std::uint64_t count) {
    vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                       static_cast<VkPipeline>(what.shader));
    if (what.argument_bytes > 0) {
      vk.CmdPushConstants(commands, layout_.get(), arguments.stageFlags, 0, what.argument_bytes,
                          what.arguments);
    }
    for (const std::uint64_t end = first + count; first < end;) {
      const std::uint64_t run = std::min(row - first % row, end - first);
      vk.CmdDispatchBase(commands, first % row, first / row, 0, run, 1, 1);
      first += run;
    }
  };
  queue_.record_in_pieces(what.groups, time, record);
}

}  // namespace vulkan
