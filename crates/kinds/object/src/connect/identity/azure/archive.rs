//! Opens a PKCS #12 archive, with a bound on the work that it may ask for.

use p12::{AlgorithmIdentifier, ContentInfo, PFX, SafeBagKind};

/// An archive says how many rounds of hashing turn its password into a key, and nothing can interrupt them. Tools ask
/// for 2,000 to 50,000.
const MOST_ROUNDS: u64 = 1_000_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArchiveError {
    #[error("its password is wrong, or it is not PKCS #12 with 3DES or RC2")]
    Unreadable,
    #[error("it asks for more than {MOST_ROUNDS} rounds of hashing")]
    TooCostly,
}

/// The first key in an archive, and its certificates, all as DER.
pub struct Archive {
    pub key: Vec<u8>,
    pub certificates: Vec<Vec<u8>>,
}

impl Archive {
    /// Works on a thread of its own, since it may take a second. A panic in the library ends there too.
    pub async fn open(bytes: Vec<u8>, password: String) -> Result<Self, ArchiveError> {
        let opened = tokio::task::spawn_blocking(move || Self::decrypt(&bytes, &password)).await;
        opened.unwrap_or(Err(ArchiveError::Unreadable))
    }

    fn decrypt(bytes: &[u8], password: &str) -> Result<Self, ArchiveError> {
        let archive = PFX::parse(bytes).map_err(|_| ArchiveError::Unreadable)?;
        let mut rounds = 0;
        for section in sections(&archive).ok_or(ArchiveError::Unreadable)? {
            if let ContentInfo::EncryptedData(data) = section {
                count_rounds(&mut rounds, &data.encrypted_content_info.content_encryption_algorithm)?;
            }
        }
        let bags = archive.bags(password).map_err(|_| ArchiveError::Unreadable)?;
        let encrypted_key = bags.iter().find_map(|bag| match &bag.bag {
            SafeBagKind::Pkcs8ShroudedKeyBag(key) => Some(key),
            _ => None,
        });
        let encrypted_key = encrypted_key.ok_or(ArchiveError::Unreadable)?;
        count_rounds(&mut rounds, &encrypted_key.encryption_algorithm)?;
        // The format wants the password as UTF-16, with a final zero.
        let password: Vec<u8> = password.encode_utf16().chain([0]).flat_map(u16::to_be_bytes).collect();
        let key = encrypted_key.decrypt(&password).ok_or(ArchiveError::Unreadable)?;
        Ok(Self { key, certificates: bags.iter().filter_map(|bag| bag.bag.get_x509_cert()).collect() })
    }
}

/// The parts of an archive, each of which is encrypted on its own or not at all.
fn sections(archive: &PFX) -> Option<Vec<ContentInfo>> {
    let ContentInfo::Data(der) = &archive.auth_safe else { return None };
    yasna::parse_der(der, |reader| reader.collect_sequence_of(ContentInfo::parse)).ok()
}

fn count_rounds(total: &mut u64, cipher: &AlgorithmIdentifier) -> Result<(), ArchiveError> {
    use AlgorithmIdentifier::{PbeWithSHAAnd3KeyTripleDESCBC, PbewithSHAAnd40BitRC2CBC};
    let (PbeWithSHAAnd3KeyTripleDESCBC(parameters) | PbewithSHAAnd40BitRC2CBC(parameters)) = cipher else {
        return Err(ArchiveError::Unreadable);
    };
    *total = total.saturating_add(parameters.iterations);
    if *total > MOST_ROUNDS { Err(ArchiveError::TooCostly) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use p12::{EncryptedContentInfo, EncryptedData, EncryptedPrivateKeyInfo, Pkcs12PbeParams, SafeBag};

    use super::*;

    fn cipher(iterations: u64) -> AlgorithmIdentifier {
        AlgorithmIdentifier::PbeWithSHAAnd3KeyTripleDESCBC(Pkcs12PbeParams { salt: vec![0; 8], iterations })
    }

    fn encrypted(rounds: u64) -> ContentInfo {
        let encrypted_content_info =
            EncryptedContentInfo { content_encryption_algorithm: cipher(rounds), encrypted_content: vec![0; 8] };
        ContentInfo::EncryptedData(EncryptedData { encrypted_content_info })
    }

    fn with_key(rounds: u64) -> ContentInfo {
        let key = EncryptedPrivateKeyInfo { encryption_algorithm: cipher(rounds), encrypted_data: vec![0; 8] };
        let bag = SafeBag { bag: SafeBagKind::Pkcs8ShroudedKeyBag(key), attributes: Vec::new() };
        ContentInfo::Data(yasna::construct_der(|writer| writer.write_sequence(|writer| bag.write(writer.next()))))
    }

    fn of_sections(sections: &[ContentInfo]) -> ContentInfo {
        ContentInfo::Data(yasna::construct_der(|writer| {
            writer.write_sequence(|writer| sections.iter().for_each(|section| section.write(writer.next())));
        }))
    }

    #[tokio::test]
    async fn an_archive_that_asks_for_too_much_work_is_refused() {
        for (auth_safe, expected) in [
            (of_sections(&[encrypted(u64::MAX)]), ArchiveError::TooCostly),
            (of_sections(&[encrypted(MOST_ROUNDS), encrypted(1)]), ArchiveError::TooCostly),
            (of_sections(&[with_key(u64::MAX)]), ArchiveError::TooCostly),
            (encrypted(u64::MAX), ArchiveError::Unreadable),
        ] {
            let bytes = PFX { version: 3, auth_safe, mac_data: None }.to_der();
            assert_eq!(Archive::open(bytes, String::new()).await.err(), Some(expected));
        }
    }

    #[tokio::test]
    async fn a_file_that_is_cut_short_or_is_no_archive_is_unreadable() {
        let whole = PFX::new(b"certificate", b"key", None, "pässword", "app").unwrap().to_der();
        let open = |bytes: &[u8]| Archive::open(bytes.to_vec(), "pässword".to_owned());
        assert_eq!(open(&whole).await.unwrap().key, b"key");
        for length in 0..whole.len() {
            assert_eq!(open(&whole[..length]).await.err(), Some(ArchiveError::Unreadable));
        }
        let nested_sequences = [0x30, 0x80].repeat(100_000);
        assert_eq!(open(&nested_sequences).await.err(), Some(ArchiveError::Unreadable));
    }
}
