# shellcheck shell=bash disable=SC2154,SC2034 # run_page.sh and the examples use these variables
# Says how the examples of each page are run. The function page_NAME makes the files that NAME.md
# mentions, and then accounts for each of its blocks with the functions of run_page.sh.

page_readme() {
  # tests/install/bare_machine.sh runs the commands that build and install.
  cannot_run './dev *' 'pip *' 'python3 -m venv *'
  requires_torch
  only_plan 'decodebench submit *'
  slow '* --modules *' 'decodebench tune *'
  cp -r "$source/docs" .
  cp "$tests/golden/kl4.diffusers.safetensors" vae.safetensors
  cp "$tests/golden/kl4.latent" a.latent
  google_results old.json BM_sort
  google_results new.json BM_sort
  kernelbench_file 19_ReLU.py Model
  kernelbench_file my_relu.py ModelNew
  quick_campaign >sweep.yaml
  example yaml >my.yaml
  decodebench run my.yaml --dry-run
  # The campaign is planned as it stands, and is then run with a smaller model.
  sed -i 's/model: sd, height: 256, width: 256/weights: vae.safetensors, height: 32, width: 32/' my.yaml
  repository
  follow
  test -s report.html -a -s a.png
  if is_full; then
    run_python "$(small_pipeline)
array, old_function, new_function = torch.rand(9), torch.abs, torch.relu" \
      'vae.decode(latent); assert decodebench.vae.status(vae).running == "decodebench"'
  else
    example python >/dev/null
  fi
}

page_building() {
  cannot_run './dev *' 'pip *' 'cmake --preset *'
  follow
}

page_calibration() {
  cannot_run '*./dev calibrate*'
  follow
}

page_campaigns() { campaigns --dry-run; }

page_checking() {
  requires_torch
  slow '* --modules *'
  local file
  for file in 19_ReLU.py problem.py KernelBench/level1/19_ReLU.py; do kernelbench_file $file Model; done
  for file in my_relu.py other_relu.py mine.py my_kernels/19_ReLU.py; do kernelbench_file $file ModelNew; done
  follow
  run_python 'import numpy
def old(x, weights, table): return x * weights + table
def new(x, weights, table): return abs(x * weights) + table  # It is right only within the domains.
functions, inputs = {"old": old, "new": new}, tuple(numpy.random.rand(3, 9))' \
    'assert set(decodebench.open("decodebench.db").query("SELECT status FROM results").status) == {"ok"}'
  # The project of a new workload has this line, and tests/kit builds that project.
  decodebench new-plugin sigmoid --language cpp --workload new
  example cpp >line.txt
  sed 's| /\*item\*/||' sigmoid/plugin.cpp | grep -Ff line.txt
}

page_ci() {
  repository
  follow
  test -s summary.md
  # tests/revisions runs the action's script. Here, the workflow may give only inputs that the action has.
  requires python3-yaml /usr/bin/python3 -c 'import yaml'
  example yaml | /usr/bin/python3 -c '
import sys, yaml
[job] = yaml.safe_load(sys.stdin)["jobs"].values()
assert job["steps"][-1]["with"].keys() <= yaml.safe_load(open(sys.argv[1]))["inputs"].keys()' "$source/action.yml"
}

page_cluster() {
  only_plan 'decodebench submit *'
  quick_campaign >sweep.yaml
  follow
}

page_comfyui() {
  requires_torch
  cannot_run 'git clone *' 'cd decodebench' '*pip install *'
  only_plan 'decodebench run *'
  cp -r "$tests/python/package/stand_in" ComfyUI
  ln -s "${python%/bin/*}" ComfyUI/venv
  follow
  cd || return
  campaigns
}

page_commands() {
  seq 100 >words.txt
  # shellcheck disable=SC2016 # the scripts expand these
  program old 'echo $1' && program new 'echo $3'
  follow
  campaigns
}

page_decoder() {
  requires_torch
  # A folder of that name stands in for the model on the hub.
  run_python "$(small_pipeline)
vae.save_pretrained('stabilityai/sd-vae-ft-mse')" 'assert picture.shape == (1, 3, 64, 64)'
}

page_gpu() {
  requires_torch
  cannot_run './dev *' 'pip *' 'decodebench doctor --gpu*' '*engine=cudnn*'
  only_plan 'decodebench run *'
  ln -s "${python%/bin/*}" .venv
  follow
}

page_history() {
  local number
  for number in {1..9}; do
    google_results "$number.json" 512x512 "other$number"
    decodebench import "optimized=$number.json" --label nightly >/dev/null
  done
  follow
  grep -q 512x512 history.html
}

page_import() {
  local file COMMIT=1a2b3c4d
  for file in before after nightly old/sort new/sort; do google_results $file.json BM_sort/8; done
  for file in old/find new/find; do google_results $file.json BM_find/8; done
  google_results sorting.json BM_std_sort/8 BM_radix_sort/8
  cp "$tests"/importers/logs/{fp16,int8}.log .
  follow
  test -s speedups.png
}

page_kernels() {
  only_plan 'decodebench run *'
  follow
  campaigns
}

page_performance() {
  requires_torch
  cannot_run './dev *'
  only_plan 'decodebench run *'
  mkdir build
  ln -s "${python%/bin/*}" build/torch
  ln -s "$source/benchmarks" "$source/configs" .
  follow
}

page_plugins() {
  ln -s "$build" .local
  if ! hash gdb 2>/dev/null; then cannot_run '*--under*gdb*'; fi
  slow '*' # Each command builds on those before it.
  follow

  cd || return
  decodebench new-plugin optional --language cpp
  cd optional || return
  # The example's constructor takes the place of the project's.
  sed -i '/explicit Stencil/,/^  }/d; s/std::int64_t passes_;/std::int64_t block_, passes_ = 1;/' plugin.cpp
  example cpp | add_members Stencil
  compile_edited
  decodebench debug calibration optional --plugin-path edited.so --set sweep=vector --set optional.block=64
}

page_profiles() {
  perf record --output=probe.data true || skip "perf is missing, or may not record here"
  repository
  follow
}

page_python() {
  requires_torch
  ln -s "${python%/bin/*}" .venv
  example python '# mine.py' >mine.py
  run_python '' 'assert set(decodebench.open("decodebench.db").results.status) == {"ok"}'
  follow
  campaigns
}

page_revisions() {
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(bench NONE)
add_custom_target(bench ALL cp ../bench.sh bench)
END
  echo 'variants: [{name: bench, command: build/bench}]' >bench.yaml
  repository
  follow
}

page_store() {
  cp "$tests/golden/kl4.diffusers.safetensors" vae.safetensors
  echo '{workload: vae_decode, variants: [original, optimized], defaults: {height: 32, width: 32}}' >small.yaml
  decodebench run small.yaml --set weights=vae.safetensors
  follow >answer.txt
  grep -E '^ *32 +[0-9]' answer.txt
}

page_suites() {
  requires "Google Benchmark" c++ -E -include benchmark/benchmark.h -x c++ /dev/null
  requires pytest-benchmark "$python" -c 'import pytest_benchmark'
  PATH=${python%/*}:$PATH
  cat >suite.cpp <<'END'
#include <benchmark/benchmark.h>
void BM_count(benchmark::State& state) { for (auto step : state) benchmark::DoNotOptimize(step); }
BENCHMARK(BM_count);
BENCHMARK_MAIN();
END
  c++ suite.cpp -lbenchmark -o old_bench
  cp old_bench new_bench
  echo 'def test_sum(benchmark): benchmark(sum, range(9))' >test_sum.py
  repository
  follow
  decodebench query 'SELECT name FROM cases' >cases.txt
  grep BM_count cases.txt
  grep test_sum cases.txt
}

page_tuning() {
  slow 'decodebench tune *'
  only_plan 'decodebench run *'
  follow

  decodebench new-plugin mine --language cpp
  cd mine || return
  example cpp | add_members Stencil
  compile_edited
  sed -i 's|build/libmine.so|edited.so|' campaign.yaml
  decodebench tune campaign.yaml --variant mine
  decodebench query 'SELECT setting FROM trials' | grep -E 'block|unroll'
}

page_vae() {
  only_plan 'decodebench run *'
  follow
  campaigns
}

page_vulkan() {
  # tests/vulkan races the decoders on a driver for the CPU.
  cannot_run './dev *' '*device=vulkan*'
  DECODEBENCH_PYTHON=/usr/bin/python3 # Listing the plugins would otherwise import PyTorch.
  follow
}

# tests/revisions/walkthrough_test.cpp runs this page's commands, and checks what they print.
page_walkthrough() { example sh >/dev/null; }
