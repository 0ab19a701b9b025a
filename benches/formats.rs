//! Reading each format beside MLIR text. The rate is of text: for a binary, of the text that it is printed as.

use std::path::Path;

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use weir::input::Source;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    divan::Divan::default().sample_count(15).config_with_args().main();
}

fn load(path: &str) -> Source {
    weir::input::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn time(bencher: Bencher, source: Source) {
    let module = weir::formats::read(source.clone()).unwrap();
    assert_eq!(module.diagnostics(), []);
    let counted =
        bencher.counter(BytesCount::of_str(module.text())).counter(ItemsCount::new(module.op_count()));
    counted.with_inputs(|| source.clone()).bench_values(|source| weir::formats::read(source).unwrap());
}

#[divan::bench]
fn llvm(bencher: Bencher) {
    time(bencher, load("benches/data/regex.ll.zst"));
}

#[divan::bench]
fn spirv_binary(bencher: Bencher) {
    time(bencher, load("benches/data/steps.spv.zst"));
}

#[divan::bench]
fn spirv_text(bencher: Bencher) {
    let module = weir::formats::read(load("benches/data/steps.spv.zst")).unwrap();
    time(bencher, Source::new("steps.spvasm", module.text()));
}

#[divan::bench]
fn halide(bencher: Bencher) {
    time(bencher, load("benches/data/stencils.stmt.zst"));
}

#[divan::bench]
fn bytecode(bencher: Bencher) {
    time(bencher, load("tests/data/formats/decoder_500.cf.mlirbc.zst"));
}

/// A small file many times over.
#[divan::bench]
fn cranelift(bencher: Bencher) {
    time(bencher, Source::new("sums.clif", load("tests/data/formats/sum.clif").text.repeat(4000)));
}

/// A residual network of 2,000 blocks, laid out as protobuf prints it.
#[divan::bench]
fn caffe(bencher: Bencher) {
    let layer = |name: String, kind: &str, bottoms: &[&str], top: &str, settings: &str| {
        let bottoms: String = bottoms.iter().map(|bottom| format!("  bottom: \"{bottom}\"\n")).collect();
        format!("layer {{\n  name: \"{name}\"\n  type: \"{kind}\"\n{bottoms}  top: \"{top}\"\n{settings}}}\n")
    };
    let window = "  convolution_param {\n    num_output: 64\n    pad: 1\n    kernel_size: 3\n    stride: 1\n    \
                  weight_filler {\n      type: \"msra\"\n    }\n  }\n";
    let mut text =
        String::from("input: \"res0\"\ninput_dim: 1\ninput_dim: 64\ninput_dim: 56\ninput_dim: 56\n");
    for block in 1..=2000 {
        let (before, branch, sum) =
            (format!("res{}", block - 1), format!("res{block}_branch"), format!("res{block}"));
        text += &layer(format!("{sum}/conv"), "Convolution", &[&before], &branch, window);
        text += &layer(format!("{sum}/norm"), "BatchNorm", &[&branch], &branch, "");
        text += &layer(format!("{sum}/add"), "Eltwise", &[&before, &branch], &sum, "");
        text += &layer(format!("{sum}/relu"), "ReLU", &[&sum], &sum, "");
    }
    time(bencher, Source::new("residual.prototxt", text));
}
