// Names that are markup in one format or another, weights, and paths. `mlir-opt --allow-unregistered-dialect` takes it.
#weights = dense<[0.918273, 0.736451]> : tensor<2xf32>
func.func private @"</script><script>document.title='pwned'</script>"(f32) -> f32
func.func @"a\22b<c>&amp;{|}\\"(%x: f32 loc("<img src=x onerror=alert(1)>")) -> f32 {
  %a = "t.<!--]]>\22\\N"(%x) {note = "</text>\1B[31m\00", source = "/home/Jo Doe/secret/model.py"} : (f32) -> f32 loc("q\22|{}<p>/op"("/home/alice/secret/net.py":3:4))
  %b = func.call @"</script><script>document.title='pwned'</script>"(%a) : (f32) -> f32 loc("q\22|{}<p>/call"("C:\\Users\\alice\\secret\\main.py":7:1))
  %w = arith.constant dense<[[0.123456, 0.654321], [0.777777, 0.888888]]> : tensor<2x2xf32>
  %h = arith.constant dense<"0xEFBEADDE0DF0ADBA"> : tensor<2xi32>
  %q = arith.constant dense<[113, 117]> : tensor<2xi8>
  %n = arith.constant #weights
  %r = arith.constant dense_resource<blob> : tensor<2xi32>
  %c = "t.use"(%b, %w, %h, %q, %n, %r) {scales = array<f32: 0.314159, 0.271828>, error = "at /srv/secret/x.py:3"} : (f32, tensor<2x2xf32>, tensor<2xi32>, tensor<2xi8>, tensor<2xf32>, tensor<2xi32>) -> f32 loc("other/use")
  return %c : f32
}
{-#
  dialect_resources: {
    builtin: {
      blob: "0x04000000CEFAEDFE78563412",
      unused: "0x040000001122334455667788"
    }
  }
#-}
