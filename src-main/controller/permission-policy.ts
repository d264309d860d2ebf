import type { PermissionMode } from '#contract/profile';
import type { Answer, PermissionAsk } from '#contract/session';
import type { ToolCall, ToolKind } from '#contract/transcript';
import type { HostFolder } from '../hosts/host';
import type { PermissionRequest } from '../runtimes/runtime';

type Verdict = 'allow' | 'reject' | 'ask';

const looking: readonly ToolKind[] = ['read', 'search'];
const editing: readonly ToolKind[] = ['edit', 'delete', 'move'];

interface Circumstances {
  readonly mode: PermissionMode;
  readonly folder: HostFolder;
  readonly stopped: AbortSignal;
  readonly askUser: (ask: PermissionAsk) => Promise<Answer | null>;
}

/** The decision is in words for the transcript, and null where the mode simply allowed it. */
export async function decidePermission(
  { options, asksToLookOutside }: PermissionRequest,
  tool: ToolCall,
  { mode, folder, stopped, askUser }: Circumstances,
): Promise<{ answer: Answer | null } & Pick<ToolCall, 'decision' | 'permission'>> {
  const verdict = verdictFor(mode, tool.kind, await staysInside(tool, folder), asksToLookOutside);
  const automatic = options.find(({ kind }) => kind === `${verdict}_once`);
  let answer: Answer | null = automatic ? { kind: 'option', optionId: automatic.id } : null;
  if (!automatic && verdict !== 'reject') {
    answer = await askUser({ kind: 'permission', tool, options });
  }
  if (stopped.aborted) answer = null;

  if (verdict === 'reject') {
    return { answer, decision: 'Rejected: read-only', permission: 'rejected' };
  }
  const chosen = options.find(({ id }) => answer?.kind === 'option' && answer.optionId === id);
  if (!chosen) return { answer, decision: 'Not answered', permission: 'waiting' };
  const permission = chosen.kind.startsWith('allow') ? 'granted' : 'rejected';
  return { answer, decision: automatic ? null : chosen.name, permission };
}

function verdictFor(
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
async function staysInside({ paths }: ToolCall, { host, cwd }: HostFolder): Promise<boolean> {
  const inside = await Promise.all(
    paths.map(async (path) => !path.startsWith('~') && host.contains(cwd, path).catch(() => false)),
  );
  return inside.length > 0 && inside.every(Boolean);
}
