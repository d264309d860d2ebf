import fs from 'node:fs/promises';
import path from 'node:path';

const maxFiles = 1000;
const maxBytes = 500 * 1024 * 1024;

/** Lists the files in a local file or folder. Each `name` starts with the base name of `root`. */
export async function filesToCopy(root: string): Promise<{ file: string; name: string }[]> {
  const files: { file: string; name: string }[] = [];
  let bytes = 0;

  const add = async (file: string, name: string): Promise<void> => {
    // Skip symlinks inside the folder, because they could point to files that the user did not attach.
    const stat = await (file === root ? fs.stat(file) : fs.lstat(file));
    if (stat.isDirectory()) {
      for (const entry of await fs.readdir(file)) {
        await add(path.join(file, entry), `${name}/${entry}`);
      }
    } else if (stat.isFile()) {
      bytes += stat.size;
      if (files.push({ file, name }) > maxFiles || bytes > maxBytes) {
        throw new Error(
          `${root} is too large to copy to a remote host: 1,000 files or 500 MB at most.`,
        );
      }
    }
  };
  await add(root, path.basename(root));
  if (files.length === 0) throw new Error(`${root} contains no files to copy to the remote host.`);
  return files;
}
