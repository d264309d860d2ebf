import type { PermissionMode } from '#contract/profile';
import { changingKinds, type ToolCall, type ToolKind } from '#contract/transcript';
import type { HostFolder } from '../../hosts/host';

export type Verdict = 'allow' | 'reject' | 'ask';

/** Where a call's paths lie. A `guarded` one is inside, and can run code or widen an agent's rights. */
export type Reach = 'inside' | 'guarded' | 'outside';

export interface Call {
  readonly kind: ToolKind;
  readonly reach: Reach;
  readonly isGranted: boolean;
  readonly asksToLookOutside: boolean;
}

const looking: readonly ToolKind[] = ['read', 'search'];

/** Each guards all that lies beneath it, at any depth of the folder. */
const guardedNames = new Set(
  `.git .githooks .husky .envrc .vscode .mcp.json
   .claude .codex .gemini .qwen .pi .opencode opencode.json opencode.jsonc`.split(/\s+/),
);

export function verdictFor(mode: PermissionMode, call: Call): Verdict {
  const { kind, reach } = call;
  if (kind === 'switch_mode') return 'ask';
  if (mode === 'allow' || (reach !== 'outside' && looking.includes(kind))) return 'allow';
  if (mode === 'read-only') {
    return call.asksToLookOutside && looking.includes(kind) ? 'ask' : 'reject';
  }
  const isFreeEdit = mode === 'edits' && reach === 'inside' && changingKinds.includes(kind);
  return isFreeEdit || call.isGranted ? 'allow' : 'ask';
}

/** A call that names no path, or one that cannot be resolved, is not known to stay inside. */
export async function reachOf({ paths }: ToolCall, { host, cwd }: HostFolder): Promise<Reach> {
  const places = await Promise.all(
    paths.map(async (path) =>
      path.startsWith('~') ? null : host.placeIn(cwd, path).catch(() => null),
    ),
  );
  const inside = places.filter((place) => place !== null);
  if (paths.length === 0 || inside.length < paths.length) return 'outside';
  // A guarded name may be a link to an ordinary one, or the other way round.
  const asNamed = paths.map((path) => (path.startsWith(cwd) ? path.slice(cwd.length) : path));
  return [...inside, ...asNamed].some(isGuarded) ? 'guarded' : 'inside';
}

/** Some file systems ignore case, and Windows ignores dots and spaces at the end of a name. */
function isGuarded(path: string): boolean {
  const names = path.toLowerCase().split(/[\\/]/);
  return names.some((name) => guardedNames.has(name.replace(/(?<![. ])[. ]+$/, '')));
}
