// A path may come from a host with another operating system, so either slash counts as a separator.

export function fileNameOf(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? '';
}

/** A path outside the folder is returned unchanged. */
export function relativeTo(folder: string | null, path: string): string {
  const isInside = folder && path.startsWith(folder) && /^[\\/]/.test(path.slice(folder.length));
  return isInside ? path.slice(folder.length + 1) : path;
}

/** Shortens the paths in free text, such as a tool's title. This handles forward slashes only. */
export function withoutFolder(folder: string | null, text: string): string {
  return folder ? text.replaceAll(`${folder}/`, '') : text;
}
