#map = affine_map<(d0) -> (d0 + 2)>
module {
  func.func @main(%a: i32, %b: i32, %x: f32, %v: vector<4x4xf32>, %i: index) -> i1 {
    %w = arith.constant dense_resource<weights> : tensor<2xf32>
    %s = arith.constant sparse<[[0, 2], [3, 3]], [5, 6]> : tensor<4x4xi32>
    %wide = arith.constant 36893488147419103232 : i128
    %y = arith.addf %x, %x fastmath<nnan> : f32
    %e = vector.extract %v[2, 3] : f32 from vector<4x4xf32>
    %j = affine.apply #map(%i)
    %m = memref.alloc() {alignment = 4 : i64} : memref<8xf32>
    %c = arith.cmpi slt, %a, %b : i32
    cf.cond_br %c, ^yes(%a : i32), ^no
  ^yes(%unused: i32):
    return %c : i1
  ^no:
    return %c : i1
  }
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000000803F00000040"
    }
  }
#-}
