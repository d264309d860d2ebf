import type { ProcessIdentity, ProcessInfo } from '../host';

export function identityKey({ pid, birth }: ProcessIdentity): string {
  return `${pid}@${birth ?? ''}`;
}

/** Pids are reused, so both start times must also be known and equal. */
export function isSameProcess(record: ProcessIdentity, found: ProcessIdentity): boolean {
  return record.pid === found.pid && record.birth !== null && record.birth === found.birth;
}

/**
 * Returns the roots, their descendants, and the orphans in their process sessions, which no unrelated process
 * can join. Sessions in `sharedLeaders` are skipped, because they already contain unrelated processes.
 */
export function familyOf(
  roots: readonly ProcessInfo[],
  table: readonly ProcessInfo[],
  sharedLeaders: ReadonlySet<number | null> = new Set(),
): ProcessInfo[] {
  const children = Map.groupBy(table, (process) => process.parent);
  const sessions = Map.groupBy(table, (process) => process.leader);
  const family = new Set(roots);
  for (const { pid, leader } of family) {
    const mates = leader && leader > 1 && !sharedLeaders.has(leader) ? sessions.get(leader) : [];
    for (const relative of [...(children.get(pid) ?? []), ...(mates ?? [])]) family.add(relative);
  }
  return [...family];
}

function lineageOf(pid: number | null, table: readonly ProcessInfo[]): Set<ProcessInfo> {
  const byPid = new Map(table.map((process) => [process.pid, process]));
  const lineage = new Set<ProcessInfo>();
  let process = pid === null ? undefined : byPid.get(pid);
  while (process && !lineage.has(process)) {
    lineage.add(process);
    process = byPid.get(process.parent);
  }
  return lineage;
}

/** Returns the processes proven to be ours and their families, but never Holdfast or its ancestors. */
export function ownedProcesses(
  table: readonly ProcessInfo[],
  ownPid: number | null,
  isProven: (process: ProcessInfo) => boolean,
): ProcessInfo[] {
  const untouchable = lineageOf(ownPid, table);
  const others = table.filter((process) => process.pid > 1 && !untouchable.has(process));
  const sharedLeaders = new Set([...untouchable].map(({ leader }) => leader));
  const family = familyOf(others.filter(isProven), others, sharedLeaders);
  return family.filter((process) => process.birth !== null || isProven(process));
}
