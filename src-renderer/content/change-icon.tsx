import { FileDiff, FileMinus, FilePlus, FileSymlink } from 'lucide-react';
import type { ReactNode } from 'react';

const kinds = {
  created: { Icon: FilePlus, label: 'Created', colour: 'text-good' },
  edited: { Icon: FileDiff, label: 'Edited', colour: 'text-soft' },
  deleted: { Icon: FileMinus, label: 'Deleted', colour: 'text-danger' },
  renamed: { Icon: FileSymlink, label: 'Renamed', colour: 'text-warn' },
};

export type ChangeKind = keyof typeof kinds;

export function ChangeIcon({ kind }: { kind: ChangeKind }): ReactNode {
  const { Icon, label, colour } = kinds[kind];
  return <Icon role="img" aria-label={label} className={`size-3.5 ${colour}`} />;
}
