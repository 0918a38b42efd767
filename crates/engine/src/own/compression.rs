//! Compresses the JSON that is held for every object.
//!
//! One object is too short to compress well alone, but those of a kind share most of their text. So a recent one
//! serves as the dictionary for those that follow it.

use std::sync::Arc;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

use crate::bounds::KIB;

const DICTIONARY_BYTES: usize = 16 * KIB;
/// More would fit the objects less well, and fewer would keep more dictionaries in memory.
const TEXTS_PER_DICTIONARY: usize = 64;

#[derive(Default)]
pub struct Compressor {
    dictionary: Arc<[u8]>,
    texts: usize,
}

#[derive(Clone, Debug)]
pub struct Compressed {
    bytes: Box<[u8]>,
    dictionary: Arc<[u8]>,
}

impl Compressor {
    pub fn compress(&mut self, text: &str) -> Compressed {
        let text = text.as_bytes();
        if self.texts.is_multiple_of(TEXTS_PER_DICTIONARY) {
            self.dictionary = text[..text.len().min(DICTIONARY_BYTES)].into();
        }
        self.texts += 1;
        // A copy of the exact size lets the next text use the same buffer, where shrinking it would leave a hole.
        let bytes = compress_prepend_size_with_dict(text, &self.dictionary).as_slice().into();
        Compressed { bytes, dictionary: self.dictionary.clone() }
    }
}

impl Compressed {
    pub fn text(&self) -> String {
        let bytes = decompress_size_prepended_with_dict(&self.bytes, &self.dictionary).ok();
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).expect("these bytes were made from a text")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_text_takes_little_more_room_than_what_sets_it_apart_from_a_recent_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let common: String = std::iter::repeat_with(|| random.alphanumeric()).take(2000).collect();
        let mut compressor = Compressor::default();
        let sizes = (0..200).map(|number| compressor.compress(&format!("{number}{common}")).bytes.len());
        assert!(sizes.max().unwrap() < 100);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 16, failure_persistence: None, ..Default::default() })]

        #[test]
        fn fuzz_every_text_comes_back_after_later_ones_have_changed_the_dictionary(
            parts in prop::collection::vec(("[aé€\"]{0,12}", prop_oneof![20 => 0..4usize, 1 => 0..9000usize]), 1..150),
        ) {
            let texts: Vec<_> = parts.iter().map(|(part, times)| part.repeat(*times)).collect();
            let mut compressor = Compressor::default();
            let compressed: Vec<_> = texts.iter().map(|text| compressor.compress(text)).collect();
            prop_assert!(compressed.iter().map(Compressed::text).eq(texts));
        }
    }
}
