import type { ReactNode } from 'react';
import type { NamedFile } from '#contract/changes';
import { WithCommand } from './with-command';

export function FilePath({ path, oldPath }: { path: string; oldPath?: string }): ReactNode {
  const cut = path.lastIndexOf('/') + 1;
  return (
    <span className="verbatim min-w-0">
      <span className="text-soft">
        {oldPath && `${oldPath} → `}
        {path.slice(0, cut)}
      </span>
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
            <FilePath path={path} />{' '}
            <span className="text-xs text-soft">
              <WithCommand text={reason} />
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}
