use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};

use super::Guard;

/// A private temporary folder, removed after its last clone and the last process started in it are gone.
#[derive(Clone)]
pub struct Scratch(Arc<Folder>);

struct Folder {
    path: PathBuf,
    guard: Guard,
    names_given: AtomicUsize,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("hawser-sandbox-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot make a temporary folder")?;
        // A process that was just killed may still finish creating a file, hence the second try.
        let script = r#"command -p rm -rf "$1" || { command -p sleep 1; command -p rm -rf "$1"; }"#;
        let guard = Guard::start(script, folder.path(), Stdio::null())?;
        let path = folder.keep();
        fs::create_dir(path.join("home"))?;
        Ok(Self(Arc::new(Folder { path, guard, names_given: AtomicUsize::new(0) })))
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Writes a file in the folder and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// Like [`Self::write`], under a name that no other call gets.
    pub fn write_new(&self, suffix: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        self.write(&format!("{}.{suffix}", self.0.names_given.fetch_add(1, Ordering::Relaxed)), contents)
    }

    /// The folder stays for as long as this is open.
    pub(super) fn hold(&self) -> Result<Stdio> {
        self.0.guard.hold()
    }
}
