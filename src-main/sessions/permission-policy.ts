import type { PermissionMode } from '#contract/profile';
import type { ToolCall, ToolKind } from '#contract/transcript';
import type { Place } from '../hosts/host';

export type Verdict = 'allow' | 'reject' | 'ask';

const looking: readonly ToolKind[] = ['read', 'search'];
const editing: readonly ToolKind[] = ['edit', 'delete', 'move'];

export function verdictFor(
  mode: PermissionMode,
  kind: ToolKind,
  isInside: boolean,
  asksToLookOutside = false,
): Verdict {
  if (mode === 'allow' || (isInside && looking.includes(kind))) return 'allow';
  if (mode === 'read-only') return asksToLookOutside && looking.includes(kind) ? 'ask' : 'reject';
  return mode === 'edits' && isInside && editing.includes(kind) ? 'allow' : 'ask';
}

/** A tool that names no path, or one that cannot be resolved, is not known to stay inside. */
export async function staysInside({ paths }: ToolCall, { host, cwd }: Place): Promise<boolean> {
  const inside = await Promise.all(
    paths.map(async (path) => !path.startsWith('~') && host.contains(cwd, path).catch(() => false)),
  );
  return inside.length > 0 && inside.every(Boolean);
}
