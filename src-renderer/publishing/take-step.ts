// Runs a step such as Push or Merge from the panel's footer or the palette, after any confirmation
// that it needs.
import type { Standing } from '#contract/landing';
import { counted } from '#contract/amounts';
import { obstacleTo, type LandingStep } from './landing-steps';
import type { Publisher } from './publisher';

interface Shown {
  readonly draftId: string;
  readonly branch: string;
  readonly head: string;
}

/** `paths` are the files to tick at first in the Commit dialog. */
export async function takeStep(
  publisher: Publisher,
  step: LandingStep,
  paths: readonly string[] | 'all' = 'all',
): Promise<void> {
  const { navigation, overlays, toasts, standings, library } = publisher.parts;
  const { id: draftId, sessionId } = navigation.draft ?? {};
  if (!draftId) return;
  if (step === 'commit' || step === 'commit-and-push') {
    return overlays.open({ kind: 'commit', draftId, paths, pushes: step === 'commit-and-push' });
  }
  const isWorktree = !!library.state.getState().sessions.get(sessionId ?? '')?.worktree;
  if (sessionId && isWorktree && (step === 'apply' || step === 'apply-and-commit')) {
    return overlays.open(
      step === 'apply'
        ? { kind: 'undo', sessionId, target: { kind: 'apply' } }
        : { kind: 'apply-and-commit', sessionId },
    );
  }

  const hasMovedOn = navigation.watch();
  const standing = await toasts.report(standings.read(step === 'update' || step === 'push'));
  if (standing === undefined || hasMovedOn()) return;
  const obstacle = standing
    ? obstacleTo(step, standing, isWorktree)
    : 'This folder is not in a git repository, or its host is not connected.';
  if (!standing?.branch || !standing.head || obstacle) {
    return toasts.show(obstacle ?? 'This repository has no commit yet.');
  }

  const shown = { draftId, branch: standing.branch, head: standing.head };
  if (step === 'update') return update(publisher, shown, standing);
  if (step === 'push') return push(publisher, shown, standing);
  if (step === 'merge') return overlays.open({ kind: 'merge', draftId, standing });
  const text = await toasts.report(publisher.parts.connection.once('preparePullRequest', shown));
  if (text && !hasMovedOn()) overlays.open({ kind: 'pull-request', ...shown, text });
}

async function update(
  publisher: Publisher,
  shown: Shown,
  { incoming, uncommitted }: Standing,
): Promise<void> {
  const { overlays, toasts } = publisher.parts;
  if (!incoming) return toasts.show('The branch is up to date.');
  const run = async (overwritten: readonly string[]): Promise<void> => {
    const { ignored = [] } =
      (await toasts.report(
        publisher.start('updateBranch', { ...shown, commit: incoming.commit, overwritten }),
      )) ?? {};
    if (ignored.length === 0) return;
    overlays.open({
      kind: 'question',
      title: 'Overwrite ignored files?',
      text: 'The update writes files of these names. Git ignores yours, so no commit holds them, and they cannot be brought back.',
      items: ignored,
      choices: [
        { label: 'Overwrite them', look: 'danger', run: () => run([...overwritten, ...ignored]) },
      ],
    });
  };
  if (uncommitted === 0) return run([]);
  overlays.open({
    kind: 'question',
    title: 'Update branch',
    text: `This folder has uncommitted changes in ${counted(uncommitted, 'file')}. If you do not commit them first, they stay as they are, and the update is refused if it would touch them.`,
    choices: [
      { label: 'Update without committing', look: 'plain', run: () => run([]) },
      { label: 'Commit first', look: 'primary', run: () => takeStep(publisher, 'commit') },
    ],
  });
}

async function push(
  publisher: Publisher,
  shown: Shown,
  { remote, incoming }: Standing,
): Promise<void> {
  const { connection, overlays, toasts } = publisher.parts;
  const target = `${remote?.name}/${shown.branch}`;
  if (incoming?.name === target) {
    const run = (): void => void takeStep(publisher, 'update');
    return toasts.show(
      `${target} has ${counted(incoming.count, 'commit')} that this branch lacks.`,
      { label: 'Bring them in', run },
    );
  }
  if (!remote?.isRewritten) return void (await toasts.report(publisher.start('push', shown)));

  const lease = await toasts.report(connection.once('prepareLease', shown));
  if (!lease) return;
  overlays.open({
    kind: 'question',
    title: `Replace ${target}?`,
    text: `This branch was rewritten, as by a rebase. Pushing it drops these commits from ${target}. The push is refused if ${target} is no longer at ${lease.commit.slice(0, 8)}.`,
    items: lease.dropped.map(
      ({ id, subject, author }) => `${id.slice(0, 8)} ${subject} (${author})`,
    ),
    choices: [
      {
        label: 'Push with lease',
        look: 'danger',
        run: () => toasts.report(publisher.start('push', { ...shown, lease: lease.commit })),
      },
    ],
  });
}

export async function finishLanding(
  publisher: Publisher,
  draftId: string,
  way: 'continue' | 'abort',
): Promise<void> {
  const { overlays, toasts, standings } = publisher.parts;
  const unfinished = (await toasts.report(standings.read()))?.unfinished;
  if (!unfinished) return;
  const { token, edited, kind } = unfinished;
  const run = async (): Promise<void> => {
    await toasts.report(publisher.start('finishLanding', { draftId, token, way }));
    await standings.refresh();
  };
  if (edited.length === 0 || (way === 'continue' && !unfinished.restarts)) return run();
  const isAbort = way === 'abort';
  overlays.open({
    kind: 'question',
    title: isAbort ? `Abort the ${kind}?` : `Begin the ${kind} again?`,
    text: `${isAbort ? 'The branch goes back to how it was.' : 'A rebase that was cut short has to start over.'} Everything in these files that is not committed is discarded.`,
    items: edited,
    choices: [{ label: isAbort ? 'Abort' : 'Continue', look: 'danger', run }],
  });
}
