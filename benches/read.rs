//! Reading a 100k-op training step, and applying the built-in profiles to it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use divan::counter::{BytesCount, ItemsCount};
use divan::{Bencher, black_box};
use weir::input::Source;
use weir::ir::Module;
use weir::profile::{Meanings, Profiles};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/data/train_100k.stablehlo.mlir.zst");

static SOURCE: LazyLock<Source> = LazyLock::new(|| weir::input::read(Path::new(PATH)).unwrap());
static MODULE: LazyLock<Module> = LazyLock::new(|| weir::formats::read(SOURCE.clone()).unwrap());
static MEANINGS: LazyLock<Meanings> = LazyLock::new(|| Profiles::builtin().apply(&MODULE));

fn main() {
    LazyLock::force(&MEANINGS);
    divan::Divan::default().sample_count(15).config_with_args().main();
}

#[divan::bench]
fn decompress(bencher: Bencher) {
    bencher.counter(BytesCount::of_str(&SOURCE.text)).bench(|| weir::input::read(Path::new(PATH)).unwrap());
}

#[divan::bench]
fn parse(bencher: Bencher) {
    let counted =
        bencher.counter(BytesCount::of_str(&SOURCE.text)).counter(ItemsCount::new(MODULE.op_count()));
    counted.with_inputs(|| SOURCE.clone()).bench_values(|source| weir::formats::read(source).unwrap());
}

#[divan::bench]
fn apply_profiles() -> Meanings {
    Profiles::builtin().apply(&MODULE)
}

#[divan::bench]
fn details_of_all_ops() -> usize {
    MODULE.ops().map(|op| MEANINGS.detail(&MODULE, op).len()).sum()
}

#[divan::bench]
fn patterns_of_all_blocks() -> usize {
    let meanings = Profiles::builtin().apply(&MODULE);
    let blocks = MODULE.ops().flat_map(|op| MODULE.regions(op)).flat_map(|&region| MODULE.blocks(region));
    blocks.map(|&block| meanings.patterns(&MODULE, block).len()).sum()
}

#[divan::bench]
fn rewrite_all_scopes(bencher: Bencher) {
    let scope = |op| Some(MODULE.loc_name(MODULE.loc(op)?)?.rsplit_once('/')?.0);
    let scopes: BTreeSet<_> = MODULE.ops().filter_map(scope).collect();
    let rewrite = || scopes.iter().for_each(|scope| _ = black_box(MEANINGS.rewrite_location(scope)));
    bencher.counter(ItemsCount::new(scopes.len())).bench(rewrite);
}
