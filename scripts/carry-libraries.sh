#!/usr/bin/env bash
# Usage: carry-libraries.sh PREFIX
# Copies into the prefix of the tarball the system's libraries that it loads, with their licences.
set -euo pipefail

prefix=$(realpath "$1")
readonly carried=$prefix/lib/decodebench/libraries licences=$prefix/share/doc/decodebench/libraries
# Every Linux has these, and a GPU's driver may need a later libstdc++ than ours.
readonly everywhere='^(ld-linux.*|lib(c|dl|m|mvec|pthread|resolv|rt|gcc_s|stdc\+\+))\.so'

declare -A libraries=()
needs() { objdump --private-headers "$1" 2>/dev/null | awk '$1 == "NEEDED" { print $2 }'; }

gather() {
  local name path
  for name in $(needs "$1"); do
    if [[ $name =~ $everywhere || -v libraries[$name] ]]; then continue; fi
    path=$(ldd "$1" | sed -n "s|^\t$name => \(/.*\) (0x.*|\1|p")
    if [[ -z $path ]]; then
      echo "$1 needs $name, which is not on this machine" >&2
      exit 1
    fi
    libraries[$name]=$path
    gather "$path"
  done
}

# Only those of Debian's packages are known.
copy_licence() {
  local file package
  file=$(realpath "$1")
  package=$(dpkg-query --search "$file" "${file#/usr}" 2>/dev/null | sed -n '1s/[:,].*//p' || true)
  if [[ -f /usr/share/doc/$package/copyright ]]; then
    install -D --mode=644 "/usr/share/doc/$package/copyright" "$licences/$package.copyright"
  fi
}

mapfile -d '' ours < <(find "$prefix" -type f \( -name '*.so' -o -name decodebench -o -name decodebench-worker \) -print0)
for file in "${ours[@]}"; do gather "$file"; done
for path in "${libraries[@]}"; do copy_licence "$path"; done

for name in "${!libraries[@]}"; do
  install -D --mode=644 "${libraries[$name]}" "$carried/$name"
  patchelf --set-rpath "\$ORIGIN" "$carried/$name"
done
for file in "${ours[@]}"; do
  patchelf --add-rpath "\$ORIGIN/$(realpath --relative-to="${file%/*}" "$carried")" "$file"
done
