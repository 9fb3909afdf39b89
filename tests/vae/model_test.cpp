// Tests the graph, its passes and the schedule's parts, without running a decoder.
#include <gtest/gtest.h>

#include <random>

#include "vae/families/load.hpp"
#include "vae/graph/norm_fusion.hpp"
#include "vae/graph/passes.hpp"
#include "vae/graph/sections.hpp"
#include "vae/schedule/approach.hpp"
#include "vae/schedule/arena.hpp"
#include "vae/schedule/tiling.hpp"

namespace vae {
namespace {

Graph seeded(const std::string& model) {
  return load_graph(synthetic_weights(model, DECODEBENCH_BUILD "/tests/cache"));
}

TEST(Model, SeededWeightsHaveTheTrueSizeAndCost) {
  const Graph sd = seeded("sd");
  // The published count leaves out post_quant_conv, which has 20.
  EXPECT_EQ(sd.parameter_count(), 49490179 + 20);
  EXPECT_NEAR(sd.flop({32, 32}), 0.622e12, 0.001e12);
  EXPECT_NEAR(sd.flop({128, 128}), 10.47e12, 0.01e12);
  const Graph taesd = seeded("taesd");
  EXPECT_EQ(taesd.parameter_count(), 1222531);
  EXPECT_NEAR(taesd.flop({64, 64}), 141e9, 1e9);
}

TEST(Model, PassesLeaveOnlyConvolutionsNormsAndAttention) {
  Graph graph = seeded("sd");
  fold_upsampling(graph);
  fuse_norm_activations(graph);
  fuse_conv_epilogues(graph);
  for (const Layer& layer : graph.layers) {
    EXPECT_TRUE(layer.op == Op::conv || layer.op == Op::group_norm || layer.op == Op::attention);
  }
  EXPECT_EQ(graph.scale(), 8);
}

TEST(Model, ANormIsFusedOnlyWhereTheBackEndCanAndOneConvolutionReadsIt) {
  const Graph graph{.layers = {{.op = Op::conv, .input = 0, .output = 1},
                               {.op = Op::group_norm, .input = 1, .output = 2},
                               {.op = Op::conv, .input = 2, .output = 3},
                               {.op = Op::group_norm, .input = 3, .output = 4},
                               {.op = Op::conv, .input = 4, .output = 5},
                               {.op = Op::add, .input = 5, .skip = 4, .output = 6}}};
  const auto yes = [](const auto&... /*layers*/) { return true; };
  const auto no = [](const auto&... /*layers*/) { return false; };
  EXPECT_EQ(plan_norm_fusion(graph, {yes, yes}).gathering_convs, (std::set{1, 3}));
  EXPECT_EQ(plan_norm_fusion(graph, {yes, yes}).deferred_norms, std::set{2});
  EXPECT_TRUE(plan_norm_fusion(graph, {yes, no}).deferred_norms.empty());
  EXPECT_TRUE(plan_norm_fusion(graph, {no, yes}).gathering_convs.empty());
}

TEST(Model, WanGivesFourFramesForEachLatentFrameButTheFirst) {
  const Graph wan = seeded("wan");
  EXPECT_EQ(wan.parameter_count(),
            73295603);  // diffusers' count of its decoder and post_quant_conv
  EXPECT_EQ(wan.shapes({2, 2}, 3).back().images, 12);
}

TEST(Model, QwensLoneFrameNeedsOnlyTwoDimensionalConvolutions) {
  Graph qwen = seeded("qwen");
  EXPECT_NEAR(qwen.flop({128, 128}), 11.7e12, 0.05e12);
  flatten_time(qwen);
  EXPECT_EQ(qwen.shapes({2, 2}).back().images, 1);
  EXPECT_NEAR(qwen.flop({128, 128}), 4.7e12, 0.05e12);
}

TEST(Model, TheNewerSeededModelsHaveTheirPublishedSizes) {
  EXPECT_EQ(seeded("taeqi2_1").parameter_count(), 7644560);
  EXPECT_EQ(seeded("taehv").parameter_count(), 9844611);
}

TEST(FullModel, Qwen21HasItsPublishedSizeAndCost) {
  const Graph qwen = seeded("qwen21");
  // This is diffusers' count, without the `time_conv` layers, which never run.
  EXPECT_EQ(qwen.parameter_count(), 253070484);
  EXPECT_NEAR(qwen.flop({64, 64}), 17.0e12, 0.05e12);
}

TEST(Model, SectionsEndAtEachNormAndKeepingFewerLevelsWidensTheHalo) {
  // After the latent's stage: an upsampling and six halves of blocks on each level, and the end.
  EXPECT_EQ(cut_into_sections(seeded("sd"), 3).size(), 1 + 3 * 7 + 1);
  const Graph taesd = seeded("taesd");
  EXPECT_EQ(cut_into_sections(taesd, 3).back().halos, std::vector<std::int64_t>{3});
  // The latent's own stage would add 10 cells, which makes the published 19.
  EXPECT_EQ(cut_into_sections(taesd, 1).back().halos, std::vector<std::int64_t>{9});
}

TEST(Model, TheExactTilesOfAStillShareOneAttention) {
  Graph graph = load_graph(DECODEBENCH_SOURCE "/tests/golden/wan.diffusers.safetensors");
  flatten_time(graph);
  const Schedule schedule =
      make_schedule(graph, Dtype::fp32, {.latent = {64, 96}}, {.tiling = {Scheme::exact, 32}});
  std::int64_t attentions = 0;
  for (const Schedule::Step& step : schedule.steps) {
    if (const auto* run = std::get_if<Schedule::Run>(&step)) {
      attentions += std::ranges::count(schedule.sections[run->key.section].graph.layers,
                                       Op::attention, &Layer::op);
    }
  }
  EXPECT_EQ(schedule.tiles, 6);
  EXPECT_EQ(attentions, 1);
}

TEST(Model, ComfyUiTilingCostsNearlyFourUntiledDecodes) {
  std::int64_t cells = 0;
  for (const Extent tile : tile_extents({128, 128}, {Scheme::comfyui, 64, 8})) cells += tile.area();
  EXPECT_NEAR(static_cast<double>(cells) / (128 * 128), 3.8, 0.05);
  EXPECT_EQ(effective_tiling({Scheme::comfyui, 16, 8}, {128, 128}).overlap, 4);
}

TEST(Arena, BuffersAliveTogetherNeverOverlapAndOthersShare) {
  std::mt19937 random(1);
  std::vector<Lifetime> buffers;
  std::size_t total = 0;
  for (std::size_t step = 0; step < 200; ++step) {
    total += buffers.emplace_back(Lifetime{random() % 100000, step, step + random() % 5}).bytes;
  }
  const ArenaPlan plan = plan_arena(buffers);
  EXPECT_LT(plan.bytes, total / 10);
  for (std::size_t a = 0; a < buffers.size(); ++a) {
    EXPECT_EQ(plan.offsets[a] % ArenaPlan::alignment, 0);
    EXPECT_LE(plan.offsets[a] + buffers[a].bytes, plan.bytes);
    for (std::size_t b = a + 1; b < buffers.size() && buffers[b].first <= buffers[a].last; ++b) {
      EXPECT_TRUE(plan.offsets[a] + buffers[a].bytes <= plan.offsets[b] ||
                  plan.offsets[b] + buffers[b].bytes <= plan.offsets[a]);
    }
  }
}

}  // namespace
}  // namespace vae
