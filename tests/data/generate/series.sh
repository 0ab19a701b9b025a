#!/usr/bin/env bash
# Writes the `small.*` logs of ../series, with mlir-opt 22.
set -eu
cd "$(dirname "$0")"
out=../series
tensors="func.func(cse,convert-elementwise-to-linalg,linalg-fuse-elementwise-ops,canonicalize)"
buffers="one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}"
pipeline="$tensors,$buffers,func.func(canonicalize,convert-linalg-to-loops,cse),symbol-dce,func.func(convert-scf-to-cf)"

opt() { mlir-opt-22 series.mlir --pass-pipeline="builtin.module($1)" --mlir-disable-threading -o /dev/null "${@:2}"; }
log() { { opt "${@:2}" || true; } 2>&1 | zstd -q -19 -f -o "$out/small.$1.log.zst"; }

log after-all "$pipeline" --mlir-print-ir-after-all
log module-scope "$pipeline" --mlir-print-ir-after-all --mlir-print-ir-module-scope
log before-all "$pipeline" --mlir-print-ir-before-all --mlir-print-ir-module-scope
log generic "$pipeline" --mlir-print-ir-after-all --mlir-print-op-generic
log other-layout "${pipeline/identity/fully-dynamic}" --mlir-print-ir-after-all
log idle-passes "${pipeline/symbol-dce/symbol-dce,func.func(cse,cse)}" --mlir-print-ir-after-all
log extra-pass "${pipeline/symbol-dce/inline,symbol-dce}" --mlir-print-ir-after-all
log failure "$pipeline,ownership-based-buffer-deallocation" --mlir-print-ir-after-failure
rm -rf "$out/small.tree"
opt "$pipeline" --mlir-print-ir-after-all --mlir-print-ir-tree-dir="$out/small.tree"
