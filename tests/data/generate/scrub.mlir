// iree-opt scrub.mlir --mlir-disable-threading --mlir-print-ir-after-all --mlir-print-ir-module-scope -o /dev/null \
//   --pass-pipeline='builtin.module(symbol-dce,cse,cse,symbol-dce,func.func(iree-stablehlo-canonicalize),
//     iree-stablehlo-to-iree-input,canonicalize,linalg-fuse-elementwise-ops,canonicalize)' 2> ../scrub.log
func.func @main(%x: tensor<4x4xf32>, %w: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %a = stablehlo.exponential %x : tensor<4x4xf32>
  %b = stablehlo.exponential %x : tensor<4x4xf32>
  %s = stablehlo.add %a, %b : tensor<4x4xf32>
  %c = stablehlo.convert %s : tensor<4x4xf32>
  %d = stablehlo.dot %c, %w : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %t = stablehlo.tanh %d : tensor<4x4xf32>
  %r = func.call @helper(%t) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
func.func private @helper(%y: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %c = stablehlo.convert %y : tensor<4x4xf32>
  %n = stablehlo.sine %c : tensor<4x4xf32>
  return %n : tensor<4x4xf32>
}
