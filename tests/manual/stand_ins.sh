# shellcheck shell=bash disable=SC2154 # run_page.sh sets the variables
# Makes small stand-ins for the files that the manual's examples mention.

requires_torch() {
  requires "PyTorch; ./dev setup-torch installs it" "$python" -c 'from importlib.util import find_spec; assert find_spec("torch")'
}

# program FILE LINE: writes a shell script.
program() {
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# Commits the files here, with a Makefile that builds ./bench. HEAD is on a branch, one commit after
# main, origin/main and v1.0.
repository() {
  requires "git or make" hash git make
  export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@localhost
  program bench.sh 'echo 1'
  printf 'bench: bench.sh\n\tcp bench.sh bench\n' >Makefile
  git init --quiet --initial-branch=main
  git add --all
  git commit --quiet --message=First
  git tag v1.0
  git update-ref refs/remotes/origin/main HEAD
  git switch --quiet --create=change
  program bench.sh 'expr 2 - 1'
  git commit --quiet --all --message=Second
}

# google_results FILE BENCHMARK...: writes a result file of Google Benchmark.
google_results() {
  local name time rows=()
  for name in "${@:2}"; do
    for time in 100 101 102; do
      rows+=("{\"name\": \"$name\", \"run_type\": \"iteration\", \"iterations\": 9, \"real_time\": $time, \"time_unit\": \"us\"}")
    done
  done
  mkdir -p "$(dirname "$1")"
  local IFS=,
  echo "{\"context\": {\"host_name\": \"host\", \"executable\": \"$1\"}, \"benchmarks\": [${rows[*]}]}" >"$1"
}

# Prints a campaign of eight quick cases.
quick_campaign() {
  cat <<'END'
workload: calibration
variants: [stencil, {name: again, use: stencil}]
cases: [{matrix: {size: {from: 101, to: 108}}}]
END
}

# kernelbench_file FILE CLASS: writes a ReLU as a problem, whose class is Model, or as a candidate.
kernelbench_file() {
  mkdir -p "$(dirname "$1")"
  cat >"$1" <<END
import torch
batch_size = 4096
class $2(torch.nn.Module):
    def forward(self, x, weights): return torch.relu(x * weights)
def get_inputs(): return [torch.rand(batch_size, 8), torch.rand(8)]
def get_init_inputs(): return []
END
}

# Prints Python statements that define a diffusers pipeline with a small VAE, and a latent for it.
small_pipeline() {
  cat <<'END'
import diffusers, torch, types
torch.set_grad_enabled(False)
blocks = {"down_block_types": ["DownEncoderBlock2D"] * 4, "up_block_types": ["UpDecoderBlock2D"] * 4}
vae = diffusers.AutoencoderKL(**blocks, block_out_channels=[8] * 4, norm_num_groups=4).eval()
pipeline, latent = types.SimpleNamespace(vae=vae), torch.randn(1, 4, 8, 8)
END
}

# add_members CLASS: copies plugin.cpp to edited.cpp, with the standard input at the start of that class.
add_members() {
  cat >members.txt
  sed -E "/^(class|struct) $1 \\{/{s/^class/struct/; r members.txt"$'\n}' plugin.cpp >edited.cpp
}

# shellcheck disable=SC2046 # the flags are several words
compile_edited() { c++ -std=c++20 -shared -fPIC edited.cpp $(pkg-config --cflags decodebench) -o edited.so; }
