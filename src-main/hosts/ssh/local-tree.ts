import fs from 'node:fs/promises';
import path from 'node:path';

const mostFiles = 1000;
const mostBytes = 500 * 1024 * 1024;

/** The files to copy for a file or a folder of this machine, each with its name from the root on. */
export async function filesToCopy(root: string): Promise<{ file: string; name: string }[]> {
  const files: { file: string; name: string }[] = [];
  let bytes = 0;

  const add = async (file: string, name: string): Promise<void> => {
    // A symlink inside a folder could lead to anything, which the user did not attach.
    const stat = await (file === root ? fs.stat(file) : fs.lstat(file));
    if (stat.isDirectory()) {
      for (const entry of await fs.readdir(file)) {
        await add(path.join(file, entry), `${name}/${entry}`);
      }
    } else if (stat.isFile()) {
      bytes += stat.size;
      if (files.push({ file, name }) > mostFiles || bytes > mostBytes) {
        throw new Error(
          `${root} is too large to copy to a remote host: 1,000 files or 500 MB at most.`,
        );
      }
    }
  };
  await add(root, path.basename(root));
  if (files.length === 0) throw new Error(`${root} holds no file to copy to the remote host.`);
  return files;
}
