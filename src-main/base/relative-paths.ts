// Functions for relative paths, which use `/` on every system. The empty path means the folder itself.

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function childOf(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function ancestorsOf(path: string): string[] {
  const parent = parentOf(path);
  return parent ? withAncestors(parent) : [];
}

export function withAncestors(path: string): string[] {
  return [...ancestorsOf(path), path];
}

export function outermostFirst(paths: Iterable<string>): string[] {
  return [...paths].sort();
}
