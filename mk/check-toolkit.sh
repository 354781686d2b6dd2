#!/bin/sh
# Usage: check-toolkit.sh NVCC ARCH...
# Says, before a long build starts, why this compiler cannot build for these architectures.
nvcc=$1
shift

refuse() {
  echo "$*" >&2
  exit 1
}

version=$("$nvcc" --version 2>/dev/null | sed -n 's/.*, V\([0-9]*\.[0-9]*\).*/\1/p')
other="Set CUDA_HOME to another toolkit, or to 'wheels' to fetch one."
[ -n "$version" ] || refuse "Cannot run $nvcc. $other"
[ $((100 * ${version%.*} + ${version#*.})) -ge 1204 ] ||
  refuse "$nvcc is CUDA $version, and coopbench needs 12.4 or later. $other"

complaint=$("$nvcc" --dryrun -E -x cu /dev/null 2>&1) ||
  refuse "$complaint
nvcc needs a C++ compiler: install g++. Without one, 'make cpu' builds for the CPU device alone."

known=$("$nvcc" --list-gpu-code | grep -v 'sm_5' | tr '\n' ' ')
for arch; do
  code=$(echo "$arch" | sed 's/^compute_/sm_/; s/[af]$//')
  case " $known" in *" $code "*) continue ;; esac
  case $code in
  sm_6[012] | sm_7[02]) refuse "ARCH=$arch needs CUDA 12: set CUDA_HOME to such a toolkit." ;;
  *) refuse "ARCH=$arch is not one of: $known(or compute_NN for PTX alone)" ;;
  esac
done
