//! In the `dist` build, has the linker put the code that every operator runs side by side.
//!
//! Linux maps a program in runs of 64 KiB. Left where they fall, the 4 MiB of functions that run touch 20 MiB of those
//! runs, which would be most of a small operator's memory. `hot-code.txt` names these functions by the starts of their
//! mangled names, and `cargo compare hot-code` writes it. A list that is out of date costs only memory.

use std::path::PathBuf;
use std::{env, fs, io};

/// Stands for a crate's hash in the list.
const HASH: &str = "@";
/// The lengths that nearly all such hashes have.
const HASH_LENGTHS: [usize; 2] = [10, 11];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=hot-code.txt");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    // It is PROFILE/build/PACKAGE/out. Other builds stay free to use a linker that takes no script.
    let is_dist = out.ancestors().nth(3).is_some_and(|profile| profile.ends_with("dist"));
    if !is_dist || env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return Ok(());
    }
    let mut sections = String::new();
    for pattern in fs::read_to_string("hot-code.txt")?.lines().filter(|line| !line.starts_with('#')) {
        // A `*` for the first hash would also match every name that has that crate further on.
        for length in HASH_LENGTHS {
            sections += &format!(".text.{}*\n", pattern.replacen(HASH, &"?".repeat(length), 1).replace(HASH, "*"));
        }
    }
    // The compiler files some small functions that always run as unlikely.
    let script = format!("SECTIONS {{ .text.hot : {{ *(.text.unlikely.*\n{sections}) }} }} INSERT BEFORE .text;\n");
    let path = out.join("hot-code.ld");
    fs::write(&path, script)?;
    println!("cargo::rustc-link-arg-bins=-T{}", path.display());
    Ok(())
}
