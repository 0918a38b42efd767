use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

/// The folder that tools are installed in. Any number of programs may use it at once.
pub(super) struct Cache(PathBuf);

impl Cache {
    pub fn of_user() -> Result<Self> {
        let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let root = named.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        Ok(Self(root.context("no cache folder: set HOME or XDG_CACHE_HOME")?.join("hawser")))
    }

    /// The path of `program` in the folder `name`, which `install` fills first unless it holds exactly `pins`.
    ///
    /// A virtual environment cannot be moved into place, so a receipt written last is what makes an install count.
    pub async fn ensure<F: Future<Output = Result<()>>>(
        &self,
        name: &str,
        pins: &[&str],
        program: &str,
        install: impl FnOnce(PathBuf) -> F,
    ) -> Result<PathBuf> {
        let folder = self.0.join(name);
        let (receipt, program, pins) = (folder.join("receipt"), folder.join("bin").join(program), pins.join(" "));
        let _lock = lock(&self.0, name).await.with_context(|| format!("cannot use {}", self.0.display()))?;
        if !(program.exists() && fs::read_to_string(&receipt).is_ok_and(|installed| installed == pins)) {
            if folder.exists() {
                fs::remove_dir_all(&folder)?;
            }
            install(folder).await?;
            fs::write(receipt, pins)?;
        }
        Ok(program)
    }
}

/// Polls rather than blocks, so that Ctrl-C can end the wait.
async fn lock(folder: &Path, name: &str) -> Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join(format!("{name}.lock")))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(50)).await,
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use anyhow::bail;

    use super::*;

    async fn install(folder: PathBuf, count: &Cell<u32>) -> Result<()> {
        count.set(count.get() + 1);
        fs::create_dir(&folder)?;
        tokio::task::yield_now().await;
        fs::create_dir(folder.join("bin"))?;
        Ok(fs::write(folder.join("bin/tool"), "")?)
    }

    #[tokio::test]
    async fn installs_once_for_each_set_of_pins() -> Result<()> {
        let (root, count) = (tempfile::tempdir()?, Cell::new(0));
        let cache = Cache(root.path().to_owned());
        let ensure = |pins| cache.ensure("tools", pins, "tool", |folder| install(folder, &count));
        tokio::try_join!(ensure(&["1"]), ensure(&["1"]))?;
        assert_eq!(count.get(), 1);
        ensure(&["2"]).await?;
        assert_eq!(count.get(), 2);
        Ok(())
    }

    #[tokio::test]
    async fn redoes_an_interrupted_install() -> Result<()> {
        let (root, count) = (tempfile::tempdir()?, Cell::new(0));
        let cache = Cache(root.path().to_owned());
        let interrupted = cache.ensure("tools", &["1"], "tool", |folder| async {
            install(folder, &count).await?;
            bail!("interrupted")
        });
        assert!(interrupted.await.is_err());
        cache.ensure("tools", &["1"], "tool", |folder| install(folder, &count)).await?;
        assert_eq!(count.get(), 2);
        Ok(())
    }
}
