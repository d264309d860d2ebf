import type { PermissionMode } from '#contract/profile';
import { changingKinds, type ToolCall, type ToolKind } from '#contract/transcript';
import type { HostFolder } from '../../hosts/host';
import { hasGuardedName, isInGuardedPlace } from './guarded-files';

export type Verdict = 'allow' | 'reject' | 'ask';

/** Where a call's paths lie. `guarded` is inside the folder, but listed in guarded-files.ts. */
export type Reach = 'inside' | 'guarded' | 'outside';

export interface Call {
  readonly kind: ToolKind;
  readonly reach: Reach;
  readonly isGranted: boolean;
  readonly asksToLookOutside: boolean;
}

const looking: readonly ToolKind[] = ['read', 'search'];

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

/** A call that names no path, or a path that cannot be resolved, counts as outside the folder. */
export async function reachOf({ kind, paths }: ToolCall, folder: HostFolder): Promise<Reach> {
  const { host, cwd } = folder;
  const places = await Promise.all(
    paths.map(async (path) =>
      path.startsWith('~') ? null : host.disk.placeIn(cwd, path).catch(() => null),
    ),
  );
  const inside = places.filter((place) => place !== null);
  if (paths.length === 0 || inside.length < paths.length) return 'outside';
  // Check both the given and the resolved paths, because either end of a symlink may have a guarded name.
  const asNamed = paths.map((path) => (path.startsWith(cwd) ? path.slice(cwd.length) : path));
  if ([...inside, ...asNamed].some(hasGuardedName)) return 'guarded';
  // If the check fails, treat the edit as guarded, so that the user is asked.
  const isGuarded =
    changingKinds.includes(kind) && (await isInGuardedPlace(folder, inside).catch(() => true));
  return isGuarded ? 'guarded' : 'inside';
}
