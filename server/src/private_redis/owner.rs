//! Gives the files that root makes in another user's data folder to that user. Otherwise that user's node
//! could not open them.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

/// Dropping it gives the folder, and all that is in it, to its owner.
pub(super) struct OwnedFolder {
    path: PathBuf,
    user: u32,
    group: u32,
}

impl OwnedFolder {
    /// `None` unless this is root, and the folder at the absolute `path` is another user's. A folder that
    /// is yet to be made is taken to belong to the owner of the folder that it is made in.
    pub fn at(path: &Path) -> Option<Self> {
        let nearest = path.ancestors().find_map(|folder| folder.metadata().ok())?;
        let outermost_new = path.ancestors().take_while(|folder| !folder.exists()).last();
        let path = outermost_new.unwrap_or(path).to_owned();
        (geteuid().is_root() && nearest.uid() != 0).then(|| Self {
            path,
            user: nearest.uid(),
            group: nearest.gid(),
        })
    }

    /// The owner could have linked to a file of root's elsewhere, so links are neither followed nor given.
    fn give(&self, path: &Path) -> io::Result<()> {
        let metadata = path.symlink_metadata()?;
        if metadata.is_dir() {
            fs::read_dir(path)?.try_for_each(|entry| self.give(&entry?.path()))?;
        }
        if metadata.uid() == 0 && (metadata.is_dir() || metadata.is_file() && metadata.nlink() == 1)
        {
            lchown(path, Some(self.user), Some(self.group))?;
        }
        Ok(())
    }
}

impl Drop for OwnedFolder {
    fn drop(&mut self) {
        // The dot lets the folder itself be a link, as systemd makes it.
        match self.give(&self.path.join(".")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => tracing::warn!(
                cause = error.to_string(),
                "some of {} still belongs to root: give it to user {} with chown -R",
                self.path.display(),
                self.user
            ),
            _ => {}
        }
    }
}
