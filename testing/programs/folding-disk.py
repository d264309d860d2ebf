"""A FUSE file system that treats names as APFS does, for tests. See ../folding-disk.ts.

Usage: folding-disk.py FOLDER [--precompose-for-git]

It prints "mounted" when it is ready, and unmounts when its standard input closes, so a test
process that is killed leaves no mount behind. The files are stored in the folder under the mount.
"""
import os
import subprocess
import sys
import threading
import time
import unicodedata

import fusepy

UTIME_NOW, UTIME_OMIT = (1 << 30) - 1, (1 << 30) - 2

mount_point = sys.argv[1]
precomposes_for_git = "--precompose-for-git" in sys.argv[2:]

# A descriptor that was opened before the mount still leads to the folder under the mount.
storage = f"/proc/self/fd/{os.open(mount_point, os.O_RDONLY | os.O_DIRECTORY)}/."


def fold(name):
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold())


def stored_path(path):
    """Spells each part of a path as it is stored. A part that does not exist keeps its spelling."""
    found = storage
    for name in filter(None, path.split("/")):
        if not os.path.lexists(f"{found}/{name}"):
            name = next((other for other in os.listdir(found) if fold(other) == fold(name)), name)
        found = f"{found}/{name}"
    return found


def fields_of(result, prefix):
    return {key: getattr(result, key) for key in dir(result) if key.startswith(prefix)}


def is_caller_git():
    _, _, pid = fusepy.fuse_get_context()
    return os.path.basename(os.readlink(f"/proc/{pid}/exe")) == "git"


def unmount_when_input_closes():
    sys.stdin.read()
    subprocess.run(["fusermount", "-u", "-z", mount_point], check=False)
    # Exit now, or a process that still has a file open would keep this one alive.
    os._exit(0)


class FoldingDisk(fusepy.Operations):
    use_ns = True
    # Lets a file be read and written through its descriptor after it has been deleted or replaced.
    flag_nullpath_ok = 1
    # Without this, libfuse drops a change of only one time, such as `touch -m`.
    flag_utime_omit_ok = 1

    def init(self, path):
        print("mounted", flush=True)
        threading.Thread(target=unmount_when_input_closes, daemon=True).start()

    def getattr(self, path, fh=None):
        stat = os.lstat(stored_path(path)) if fh is None else os.fstat(fh)
        times = {key: getattr(stat, f"{key}_ns") for key in ("st_atime", "st_mtime", "st_ctime")}
        return {**fields_of(stat, "st_"), **times}

    def statfs(self, path):
        return fields_of(os.statvfs(storage), "f_")

    def readdir(self, path, fh):
        names = os.listdir(stored_path(path))
        if precomposes_for_git and is_caller_git():
            names = [unicodedata.normalize("NFC", name) for name in names]
        return [".", "..", *names]

    def rename(self, old, new):
        source, target = stored_path(old), stored_path(new)
        if source == target:
            # Only the spelling changes. A rename over another file keeps that file's spelling.
            target = f"{os.path.dirname(target)}/{os.path.basename(new)}"
        os.rename(source, target)

    def mkdir(self, path, mode):
        os.mkdir(stored_path(path), mode)

    def rmdir(self, path):
        os.rmdir(stored_path(path))

    def mknod(self, path, mode, dev):
        os.mknod(stored_path(path), mode, dev)

    def unlink(self, path):
        os.unlink(stored_path(path))

    def symlink(self, path, target):
        os.symlink(target, stored_path(path))

    def readlink(self, path):
        return os.readlink(stored_path(path))

    def link(self, path, existing):
        os.link(stored_path(existing), stored_path(path), follow_symlinks=False)

    def chmod(self, path, mode):
        os.chmod(stored_path(path), mode)

    def chown(self, path, uid, gid):
        os.lchown(stored_path(path), uid, gid)

    def utimens(self, path, times):
        file, now = stored_path(path), time.time_ns()
        stat = os.lstat(file)
        resolved = tuple(
            {UTIME_NOW: now, UTIME_OMIT: current}.get(asked, asked)
            for asked, current in zip(times, (stat.st_atime_ns, stat.st_mtime_ns))
        )
        os.utime(file, ns=resolved, follow_symlinks=False)

    def truncate(self, path, length, fh=None):
        os.truncate(stored_path(path) if fh is None else fh, length)

    def create(self, path, mode):
        return os.open(stored_path(path), os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)

    def open(self, path, flags):
        return os.open(stored_path(path), flags & (os.O_ACCMODE | os.O_APPEND))

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        os.close(fh)


# The kernel has already applied the caller's umask to every mode that arrives here.
os.umask(0)
fusepy.FUSE(
    FoldingDisk(),
    mount_point,
    foreground=True,
    nothreads=True,
    default_permissions=True,
    use_ino=True,
    # Without this, libfuse renames a deleted file that is still open to `.fuse_hidden…`.
    hard_remove=True,
    attr_timeout=0,
    entry_timeout=0,
    negative_timeout=0,
)
