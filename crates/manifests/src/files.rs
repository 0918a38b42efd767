//! From paths to text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::WalkDir;

use crate::{ReadError, limits};

const STANDARD_INPUT: &str = "-";
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

/// The path itself, or the manifest files anywhere under a folder, by name.
pub fn under(path: &Path) -> Result<Vec<PathBuf>, ReadError> {
    if path == STANDARD_INPUT || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let file = entry.map_err(|error| unreadable(path, error.into()))?.into_path();
        if file.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known)) && !file.is_dir() {
            files.push(file);
        }
    }
    Ok(files)
}

pub fn name(path: &Path) -> String {
    if path == STANDARD_INPUT { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn text(path: &Path) -> Result<String, ReadError> {
    let text = if path == STANDARD_INPUT { decode(io::stdin().lock()) } else { File::open(path).and_then(decode) };
    let text = text.map_err(|error| unreadable(path, error))?;
    if text.len() > limits::FILE_BYTES {
        return Err(ReadError::TooLarge { file: name(path) });
    }
    String::from_utf8(text).map_err(|error| unreadable(path, io::Error::other(error)))
}

/// As in kubectl: UTF-8, unless a byte-order mark says otherwise.
fn decode(bytes: impl Read) -> io::Result<Vec<u8>> {
    let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes);
    let mut text = Vec::new();
    decoder.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut text)?;
    Ok(text)
}

fn unreadable(path: &Path, source: io::Error) -> ReadError {
    ReadError::Unreadable { file: name(path), source }
}
