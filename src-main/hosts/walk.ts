import type { FileInfo } from './disk';
import type { HostFolder } from './host';

/** Yields each existing path, and the contents of folders for which `enters` is true. Follows no symlinks. */
export async function* walk(
  { host, cwd }: HostFolder,
  paths: readonly string[],
  enters: (path: string) => boolean = () => true,
): AsyncGenerator<[string, FileInfo]> {
  for (let level = paths; level.length > 0;) {
    const found = [...(await host.disk.inspect(cwd, level))];
    yield* found;
    const folders = found.filter(
      ([path, { kind, isReadable }]) => kind === 'folder' && isReadable && enters(path),
    );
    level = await host.disk.list(
      cwd,
      folders.map(([path]) => path),
    );
  }
}

export async function sizeOf(folder: HostFolder, path: string): Promise<number> {
  let bytes = 0;
  for await (const [, { kind, size }] of walk(folder, [path])) if (kind !== 'folder') bytes += size;
  return bytes;
}
