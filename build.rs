fn main() {
    napi_build::setup();
    // `#[napi]` describes each export in this folder, and scripts/lib/addon.mjs turns that into
    // native/index.d.cts. Naming it here lets a plain `cargo build` share its output with `cargo test`.
    let out_dir = std::env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    println!("cargo::rustc-env=NAPI_TYPE_DEF_TMP_FOLDER={out_dir}");
}
