//! What one file, or standard input, may hold.

/// Its size as UTF-8.
pub const FILE_BYTES: usize = 64 << 20;
/// Maps and lists inside one another.
pub const NESTING: usize = 100;
/// What its aliases may add, counting the text of each key and value and [`BYTES_PER_VALUE`] for each.
pub const ALIAS_BYTES: usize = 32 << 20;
pub const BYTES_PER_VALUE: usize = 32;
