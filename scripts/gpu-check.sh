#!/usr/bin/env bash
# Usage: check [hip] [vulkan]
# Checks a real GPU through each device, within 10 minutes each, and prints a table last. It runs from
# the bundle. Logs and the store go to $OUT, or else to `results` in the bundle.
set -uo pipefail
bundle=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
out=$(realpath -m "${OUT:-$bundle/results}")
mkdir -p "$out"

export DECODEBENCH_TEST_BUNDLE=$bundle DECODEBENCH_CACHE=$bundle/tests/cache
export LD_LIBRARY_PATH=$bundle/lib/carried${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# PyTorch's wheels may hold the only cuDNN and cuBLASLt on the machine.
while IFS= read -r folder; do LD_LIBRARY_PATH+=:$folder; done < <(python3 -c '
import glob, nvidia
for root in nvidia.__path__: print(*glob.glob(root + "/*/lib"), sep="\n")' 2>/dev/null)

readonly program=$bundle/bin/decodebench log=$out/gpu-check.log
table=()
failed=0
: >"$log"

# step NAME SECONDS COMMAND...: the limits of one device add up to under 10 minutes.
step() {
  local name="$device: $1" limit=$2 began=$SECONDS result=passed
  shift 2
  echo "== $name" | tee -a "$log" >&2
  timeout --signal=INT --kill-after=2 "$limit" "$@" >"$out/step.txt" 2>>"$log"
  case $? in
    0) ;;
    124 | 137) result='OUT OF TIME' failed=1 ;;
    *) result=FAILED failed=1 ;;
  esac
  if grep -qF '[  SKIPPED ]' "$out/step.txt"; then result=SKIPPED failed=1; fi
  cat "$out/step.txt" >>"$log"
  table+=("$(printf '%-40s %-12s %4d s' "$name" "$result" $((SECONDS - began)))")
  while IFS= read -r line; do table+=("    $line"); done \
    < <(grep -E '^(\S+ (is|looks|seems|shows) .* original[ ,.:]|  Target of |\[  FAILED  \].*ms\)$)' "$out/step.txt")
  rm "$out/step.txt"
}

skip() { table+=("$(printf '%-40s not run: %s' "$device: $1" "$2")"); }

# By a real GPU. If not, it prints the reason, such as a runtime of another version.
is_usable() {
  { "$program" run "$bundle/configs/demo.yaml" --dry-run --set "device=$1" --db "$out/gpu.db" >/dev/null; } 2>&1 &&
    ! grep "no GPU's" < <("$program" exec resize_grad separable --set "device=$1" 2>&1)
}

is_nvidia() { [[ $("$program" plugins) == *'hip: NVIDIA'* ]]; }

fp16=(--set original.dtype=fp16 --set optimized.dtype=fp16)
cat >"$out/twins.yaml" <<'END'
workload: vae_decode
variants: [{name: original, use: optimized}, {name: optimized}]
defaults: {height: 512, width: 512, replicates: 5, time_budget: 15s}
END
cat >"$out/peer.yaml" <<'END'
workload: vae_decode
variants: [{name: original, use: pytorch, device: hip}, optimized]
target: {improvement_percent: 71.43} # 3.5 times as fast
defaults: {height: 1024, width: 1024, replicates: 3, iterations: 15}
END
cat >"$out/compiled.yaml" <<'END'
workload: vae_decode
variants: [{name: original, use: pytorch, device: hip, options: {mode: compiled}}, optimized]
target: {improvement_percent: 1}
defaults: {height: 1024, width: 1024, replicates: 3, iterations: 15, timeout: 2min}
END

check_hip() {
  # Side by side, since most of their time goes to starting the driver.
  step 'Golden answers' 100 xargs -a <(printf '%s\n' Fp32 Fp16 Bf16 Reference) -P 4 -I TYPE \
    "$bundle/tests/hip/hip_tests" --gtest_filter='Full/EveryAnswer.*TYPE*/gpu'
  # Otherwise `engine: auto` would quietly test our own kernels twice.
  if is_nvidia; then
    step 'cuDNN loads and runs' 10 "$program" exec vae_decode original --set device=hip \
      --set engine=cudnn --set "weights=$bundle/tests/golden/kl16.original.safetensors"
  fi
  step 'The device' 45 "$bundle/tests/hip/hip_tests" --gtest_filter='Hip/Device.*/gpu'
  step 'conv2d and resize_grad' 55 xargs -a <(printf '%s\n' C A P R) -P 4 -I LETTER \
    "$bundle/tests/hip/hip_tests" --gtest_filter='Hip/Workloads.LETTER*/gpu'
  if command -v compute-sanitizer >/dev/null; then
    for tool in memcheck racecheck; do
      step "compute-sanitizer $tool" 15 compute-sanitizer --tool "$tool" --target-processes all \
        --error-exitcode 1 "$program" exec vae_decode optimized --set device=hip --set engine=own \
        --set attention_scores=0 \
        --set dtype=fp16 --set "weights=$bundle/tests/golden/kl16.original.safetensors" \
        --set height=24 --set width=40 --set tile_size=32 --set overlap=8
    done
  else
    skip compute-sanitizer 'it is not installed'
  fi
}

check_vulkan() {
  local tests=$bundle/tests/vulkan/vulkan_tests
  step 'Golden answers' 150 xargs -a <(printf '%s\n' Fp32 Fp16 Bf16 Reference Original) -P 5 -I TYPE \
    "$tests" --gtest_filter='*Answers.*TYPE/gpu'
  step "Kernels, and bf16's range" 85 \
    xargs -a <(printf '%s\n' Convolutions Blocks Gradients Bf16Kernels LoudWeights) -P 5 -I SUITE \
    "$tests" --gtest_filter='*/SUITE.*/gpu'
  step 'One decode at 1024x1024' 20 "$program" debug vae_decode optimized --set "device=$device" \
    --set dtype=bf16 --set height=1024 --set width=1024
}

check_python_decoder() {
  if python3 -c 'import safetensors, torch; assert torch.cuda.is_available()' 2>/dev/null; then
    step "Decoder on PyTorch's tensors" 25 env "PYTHONPATH=$bundle/lib/decodebench/python" \
      python3 "$bundle/tests/python/package/on_gpu.py" "$device"
  else
    skip Decoder 'PyTorch or safetensors is not installed, or PyTorch has no GPU'
  fi
}

run_races() {
  local race=("$program" run --quiet --db "$out/gpu.db" --set "device=$device") cases=()
  # The larger pictures would pass the limit on an integrated GPU, and with Vulkan's reference,
  # which works partly on the host.
  if [[ $device == vulkan* ]] || ! is_nvidia; then cases=(--filter Small --filter Medium); fi
  # shellcheck disable=SC2016 # for the inner shell
  step 'A variant against itself' 30 bash -c \
    'set -o pipefail; summary=$("$@") && echo "$summary" && ! grep -qE " (faster|slower) [(]" <<<"$summary"' \
    - "${race[@]}" "$out/twins.yaml" "${fp16[@]}"
  step 'phase1.yaml in fp16' 130 "${race[@]}" "$bundle/configs/phase1.yaml" "${fp16[@]}" \
    "${cases[@]}" --set replicates=4 --fail-on target
  while IFS= read -r line; do table+=("    $line"); done < <("$program" report --db "$out/gpu.db" |
    sed -n '/95% interval/,/^$/p' | grep -v '^$' | cut -c1-72)
  if python3 -c 'import torch, safetensors' 2>/dev/null && is_usable hip >/dev/null; then
    step 'Against eager PyTorch' 55 "${race[@]}" "$out/peer.yaml" "${fp16[@]}" --fail-on target
    step 'Against torch.compile' 120 "${race[@]}" "$out/compiled.yaml" "${fp16[@]}" --fail-on target
  else
    skip PyTorch 'it or safetensors is not installed, or it has no hip device'
  fi
}

"$program" doctor | tee -a "$log" >&2
if (($# == 0)); then set -- hip vulkan; fi
checked=0
for device in "$@"; do
  if ! reason=$(is_usable "$device"); then
    echo "$reason" | tee -a "$log" >&2
    skip everything 'it cannot use a real GPU; the log says why'
    continue
  fi
  checked=1
  if [[ $device == hip* ]]; then check_hip; else check_vulkan; fi
  check_python_decoder
  run_races
done
if ((checked == 0)); then
  echo "No GPU can be used here, so nothing was checked."
  exit 1
fi

printf '\nThe log is %s\n\n' "$log"
printf '%s\n' "${table[@]}"
exit "$failed"
