#!/usr/bin/env bash
# Usage: bare_machine.sh FOLDER CACHE
# Bootstraps a minimal Debian 12 in FOLDER, and installs decodebench there as a new user would, with the
# commands that the README gives. It takes root. The user in it is an ordinary one, who may use sudo.
# CACHE serves as their ~/.cache, so that a second run need not download and compile everything again.
set -euo pipefail

folder=$(realpath -m "$1")
cache=$(realpath -m "$2")
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
readonly first=$folder/first second=$folder/second user=1000

bootstrap() {
  debootstrap --variant=minbase --include=sudo bookworm "$first" >/dev/null
  chroot "$first" useradd --create-home --uid "$user" newcomer
  echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$first/etc/sudoers.d/newcomer"
  # It reaches the network as this machine does, and trusts the same authorities.
  cp -L /etc/hosts /etc/resolv.conf "$first/etc"
  if [[ -d /usr/local/share/ca-certificates ]]; then cp -rL /usr/local/share/ca-certificates "$first/usr/local/share"; fi

  # The clone has the files as they are here, committed or not.
  local clone=$first/home/newcomer/decodebench
  mkdir "$clone"
  git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$clone"
  git -C "$clone" init --quiet
  git -C "$clone" add --all
  git -C "$clone" -c user.name=decodebench -c user.email=decodebench@localhost commit --quiet --message Snapshot
  chown -R "$user:$user" "$clone"
  install -d -o "$user" -g "$user" "$cache" "$first/home/newcomer/.cache"
  cp -a "$first" "$second"
}

# on MACHINE SCRIPT: runs the script as the user, in their home, and stops at its first failure. The
# mounts and processes of the machine end with the script.
on() {
  local network
  mapfile -t network < <(env | grep -iE '^([a-z]+_proxy|PIP_(CERT|INDEX_URL)|SSL_CERT_FILE)=')
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount --pid --fork --kill-child sh -ec '
    mount --bind "$0" "$0"
    mount -t proc proc "$0/proc"
    mount --rbind /dev "$0/dev"
    mount --rbind /sys "$0/sys"
    mount --bind "$1" "$0/home/newcomer/.cache"
    shift
    exec chroot "$0" "$@"' "$1" "$cache" \
    setpriv --reuid "$user" --regid "$user" --init-groups \
    env -i --chdir /home/newcomer HOME=/home/newcomer PATH=/usr/local/bin:/usr/bin:/bin "${network[@]}" \
    bash -exo pipefail -c "$2" </dev/null
}

# Every block of shell commands down to the comment that names this file.
readme_commands=$(sed '/bare_machine\.sh/q' README.md | awk '/^```/ { inside = $0 == "```sh"; next } inside')
install_from_url=$(grep -o 'pip install git+URL' README.md | head -n 1)
[[ $readme_commands == './dev demo'*'./dev test'*'pip install .'* ]]

bootstrap
on "$first" "
cd decodebench
for program in g++ git micromamba python3; do if command -v \$program; then exit 1; fi; done
$readme_commands"
grep -q '<svg' "$first/home/newcomer/decodebench/build/demo.html"

# The second machine gets only Python and git. The wheel must run there as it is.
cp "$first"/home/newcomer/decodebench/build/packages/*.whl "$second/home/newcomer"
on "$second" '
sudo apt-get update -qq
sudo DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ca-certificates git python3-venv >/dev/null
python3 -m venv wheel
wheel/bin/pip install --quiet ./*.whl
wheel/bin/decodebench run demo --quiet --filter 128x128 -o demo.png'

# A build from a git URL fails there, and its first error must hold the one command that mends that.
install_from_url=${install_from_url/URL/file:///home/newcomer/decodebench}
on "$second" "
python3 -m venv source
. source/bin/activate
if $install_from_url >failure 2>&1; then exit 1; fi
remedy=\$(grep -m 1 -A 12 'CMake Error' failure | grep 'sudo apt-get')
bash -ec \"\$remedy\" >/dev/null
$install_from_url
decodebench plugins | grep 'optimized.* vulkan'
decodebench run demo --quiet --filter 128x128"
