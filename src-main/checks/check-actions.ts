// Handles the requests about checks.
import { isUnderWay, type CheckView } from '#contract/checks';
import type { Payload } from '#contract/requests';
import { declaredScripts } from '../terminals/project-scripts';
import type { AutoChecks } from './auto-checks';
import * as bisecting from './bisect';
import { targetOf, type CheckParts } from './check-parts';
import { stopped } from './check-runs';
import { refreshStatus, viewOf } from './check-status';
import { fixMessage } from './notes';
import { check } from './run-check';

type Parts = CheckParts & { readonly autoChecks: AutoChecks };
type OfDraft = Payload<'readCheck'>;

const checkNames = ['test', 'check', 'ci', 'verify', 'lint', 'typecheck'];
const commandsByFile = {
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  'pytest.ini': 'pytest',
  'conftest.py': 'pytest',
  'pyproject.toml': 'pytest',
  'tox.ini': 'pytest',
};

let verifying: Promise<void> | undefined;

export async function readCheck(parts: Parts, { draftId }: OfDraft): Promise<CheckView | null> {
  const { checkRecords, catalog, autoChecks } = parts;
  const owner = parts.drafts.get(draftId);
  const view = await viewOf(parts, owner);
  const status = view?.status ?? 'unchecked';
  const folderId = parts.folders.idOf(owner);
  // Update the folder's sessions, unless a check is under way. That check updates them when it ends.
  for (const id of isUnderWay(status) ? [] : checkRecords.sessionsIn(folderId)) {
    if (!isUnderWay(catalog.find(id)?.check) && !autoChecks.holdsQueue(id)) {
      checkRecords.setStatus(id, folderId, status);
    }
  }
  return view;
}

export function readCheckOutput(
  parts: Parts,
  { draftId, resultId }: Payload<'readCheckOutput'>,
): string {
  const { checkRuns, checkRecords } = parts;
  if (resultId) return checkRecords.outputOf(resultId);
  const folderId = parts.folders.idOf(parts.drafts.get(draftId));
  return (
    (checkRuns.in(folderId)[0] ?? checkRuns.lastRuns.get(folderId))?.output.toWellFormed() ?? ''
  );
}

export function verifyPasses(parts: Parts): Promise<void> {
  const verify = async (): Promise<void> => {
    for (const sessionId of parts.checkRecords.passedSessions()) {
      const session = parts.catalog.find(sessionId);
      const owner = session?.check === 'passed' &&
        !session.turnId && { workspaceId: session.workspaceId, sessionId };
      if (owner && !parts.checkRuns.isClosed) await refreshStatus(parts, owner);
    }
  };
  return (verifying ??= parts.checkRuns.track(verify()).finally(() => (verifying = undefined)));
}

/** Lists the check commands that a project declares, the most usual first. Reading them runs nothing. */
export async function listCheckCommands(
  { drafts, folders }: Parts,
  { draftId }: OfDraft,
): Promise<string[]> {
  const folder = folders.get(drafts.get(draftId));
  const rankOf = (name: string): number => checkNames.indexOf(name.split(/[:_-]/, 1)[0] ?? '');
  const scripts = (await declaredScripts(folder, Infinity)).filter(
    ({ name }) => rankOf(name) >= 0 && !name.includes('watch'),
  );
  scripts.sort((a, b) => rankOf(a.name) - rankOf(b.name) || a.name.length - b.name.length);
  const found = await folder.host.disk.inspect(folder.cwd, Object.keys(commandsByFile));
  const usual = Object.entries(commandsByFile).flatMap(([file, command]) =>
    found.has(file) ? command : [],
  );
  return [...new Set([...scripts.map(({ line }) => line), ...usual])].slice(0, 8);
}

export function runCheck(parts: Parts, { draftId }: OfDraft): void {
  const { checkRuns, catalog, log } = parts;
  parts.settings.refresh();
  const target = targetOf(parts, parts.drafts.get(draftId));
  const { sessionId, folderId } = target;
  if (checkRuns.in(folderId).length > 0) return;
  const run = async (): Promise<void> => {
    const result = await check(parts, target);
    if (checkRuns.isClosed) return;
    if (sessionId && result?.hasPassed === false) catalog.change(sessionId, { isUnread: true });
    await refreshStatus(parts, target);
  };
  checkRuns.track(run()).catch((error: unknown) => log('Could not finish a check', error));
}

export async function stopCheck(parts: Parts, { draftId }: OfDraft): Promise<void> {
  const owner = parts.drafts.get(draftId);
  const reason = stopped('The check was stopped, so it gave no result.');
  if (owner.sessionId) parts.autoChecks.stop(owner.sessionId, reason);
  await parts.checkRuns.stopIn(parts.folders.idOf(owner), reason);
}

export function writeFixMessage(
  parts: Parts,
  { draftId, resultId }: Payload<'writeFixMessage'>,
): string {
  return fixMessage(
    targetOf(parts, parts.drafts.get(draftId)).command,
    parts.checkRecords.outputOf(resultId),
  );
}

export function startBisect(parts: Parts, { draftId }: OfDraft): void {
  bisecting.startBisect(parts, targetOf(parts, parts.drafts.get(draftId)));
}

export function endBisect({ drafts, checkRuns, publish }: Parts, { draftId }: OfDraft): void {
  const { sessionId, workspaceId } = drafts.get(draftId);
  const bisect = checkRuns.bisects.get(sessionId ?? '');
  if (bisect?.view.phase === 'running') {
    return bisect.stop.abort(stopped('The search was stopped.'));
  }
  checkRuns.bisects.delete(sessionId ?? '');
  publish({ type: 'check', workspaceId });
}
