use std::fs;
use std::path::Path;

use anyhow::Result;

/// The command lines of the processes whose working folder or arguments are in `folder`.
pub fn processes_using(folder: &Path) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for process in fs::read_dir("/proc")? {
        let process = process?.path();
        let command = fs::read_to_string(process.join("cmdline")).unwrap_or_default().replace('\0', " ");
        let place = fs::read_link(process.join("cwd")).unwrap_or_default();
        if format!("{command} {}", place.display()).contains(&*folder.to_string_lossy()) {
            found.push(command);
        }
    }
    Ok(found)
}
