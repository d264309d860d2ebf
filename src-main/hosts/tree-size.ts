import type { HostFolder } from './host';

/** The bytes of a path in a folder and of all beneath it. It follows no symlink. */
export async function sizeOf({ host, cwd }: HostFolder, path: string): Promise<number> {
  let bytes = 0;
  for (let level = [path]; level.length > 0;) {
    const folders: string[] = [];
    for (const [one, { kind, size, isReadable }] of await host.disk.inspect(cwd, level)) {
      if (kind !== 'folder') bytes += size;
      else if (isReadable) folders.push(one);
    }
    level = await host.disk.list(cwd, folders);
  }
  return bytes;
}
