//! What one file, or standard input, may hold.

/// Its size as UTF-8.
pub const FILE_BYTES: usize = 64 << 20;
/// Maps and lists inside one another.
pub const NESTING: usize = 100;
/// What its aliases, and merges inside merges, may add, counting the text of each key and value and [`BYTES_PER_VALUE`] for each.
pub const ALIAS_BYTES: usize = 32 << 20;
pub const BYTES_PER_VALUE: usize = 32;
/// The items of one list. The 1.5 MiB that etcd stores by default have room for fewer.
pub const LIST_ITEMS: usize = 1_000_000;
/// Scalars, maps and lists, without keys. Each takes over 100 bytes of memory, however short its text.
pub const VALUES: usize = 6_000_000;
/// Maps that are not empty. Each takes nearly 1 KiB of memory.
pub const MAPS: usize = 2_000_000;
/// Documents, and also manifests, of which a document that is a list holds many.
pub const DOCUMENTS: usize = 1_000_000;
/// Faults of syntax, such as duplicate keys.
pub const FAULTS: usize = 100_000;
