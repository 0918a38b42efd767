//! Compresses the JSON that is held for every object.
//!
//! One object is too short to compress well alone, but those of a kind share most of their text. So a recent one
//! serves as the dictionary for those that follow it.

use std::sync::{Arc, Weak};

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

use crate::bounds::KIB;

const DICTIONARY_BYTES: usize = 16 * KIB;
/// More would fit the objects less well, and fewer would keep more dictionaries in memory.
const TEXTS_PER_DICTIONARY: usize = 64;

#[derive(Default)]
pub struct Compressor {
    dictionary: Arc<[u8]>,
    /// Each stays in memory for as long as one text needs it.
    dictionaries: Vec<Weak<[u8]>>,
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
        if self.texts.is_multiple_of(TEXTS_PER_DICTIONARY) && self.has_room_for_a_dictionary() {
            self.dictionary = text[..text.len().min(DICTIONARY_BYTES)].into();
            self.dictionaries.push(Arc::downgrade(&self.dictionary));
        }
        self.texts += 1;
        // The library allocates for the worst case. Keeping its buffer would leave holes in the heap, so this is a copy.
        let bytes = compress_prepend_size_with_dict(text, &self.dictionary).as_slice().into();
        Compressed { bytes, dictionary: self.dictionary.clone() }
    }

    /// Without this bound, objects that seldom change beside busy ones would each end up with a dictionary of their own.
    fn has_room_for_a_dictionary(&mut self) -> bool {
        self.dictionaries.retain(|dictionary| dictionary.strong_count() > 0);
        let held_texts: usize = self.dictionaries.iter().map(Weak::strong_count).sum();
        self.dictionaries.len() <= held_texts / TEXTS_PER_DICTIONARY + 1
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

    #[test]
    fn texts_that_are_kept_among_many_that_are_not_still_share_dictionaries() {
        let mut compressor = Compressor::default();
        let all = (0..20_000).map(|number| compressor.compress(&number.to_string()));
        let kept: Vec<_> = all.step_by(100).collect();
        let dictionaries: std::collections::HashSet<_> = kept.iter().map(|text| text.dictionary.as_ptr()).collect();
        assert!(kept.len() == 200 && dictionaries.len() <= 5, "{}", dictionaries.len());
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
