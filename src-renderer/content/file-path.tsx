import type { ReactNode } from 'react';
import type { NamedFile } from '#contract/changes';

/** A path inside a folder, with its file's name standing out. */
export function FilePath({ path }: { path: string }): ReactNode {
  const cut = path.lastIndexOf('/') + 1;
  return (
    <span className="verbatim min-w-0">
      <span className="text-soft">{path.slice(0, cut)}</span>
      {path.slice(cut)}
    </span>
  );
}

export function NamedFiles({
  label,
  files,
}: {
  label: string;
  files: readonly NamedFile[];
}): ReactNode {
  if (files.length === 0) return null;
  return (
    <div className="space-y-1">
      <p className="text-xs font-medium text-warn">{label}</p>
      <ul
        aria-label={label}
        tabIndex={files.length > 6 ? 0 : undefined}
        className="max-h-40 space-y-0.5 overflow-y-auto"
      >
        {files.map(({ path, reason }) => (
          <li key={path} className="flex flex-wrap items-baseline gap-x-2">
            <FilePath path={path} /> <span className="text-xs text-soft">{reason}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
