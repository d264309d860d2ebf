// Paths inside a folder, with `/` between their names on every system. The folder itself is ''.

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function childOf(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** The folders on the way to a path, outermost first. */
export function ancestorsOf(path: string): string[] {
  const parent = parentOf(path);
  return parent ? withAncestors(parent) : [];
}

export function withAncestors(path: string): string[] {
  return [...ancestorsOf(path), path];
}

/** Each folder comes before what it holds. */
export function outermostFirst(paths: Iterable<string>): string[] {
  return [...paths].sort();
}
