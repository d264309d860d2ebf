import type { LineAuthor } from '#contract/files';
import { limits } from '#contract/limits';
import type { Payload } from '#contract/requests';
import { messageKey } from '../transcript/projection';
import { authorsOfLines, openingOf, turnChangesTo } from '../undo/conflicts/line-authors';
import { Comparison } from './comparison';
import { getReviewContext, type ReviewParts } from './review-context';

/** Finds the turn of this session that added a line of a diff, or that removed it. */
export async function findTurnOfLine(
  parts: ReviewParts,
  { draftId, file, side, line }: Payload<'findTurnOfLine'>,
): Promise<LineAuthor | null> {
  const { stores, checkpointer, journal } = parts;
  const context = getReviewContext(parts, draftId);
  const { folder, sessionId } = context;
  const storeId = checkpointer.storeFor(context, folder);
  const comparison = new Comparison(stores, folder, file, limits.diffBytes);
  const bytes = await comparison.bytes(side === 'new' ? 'after' : 'before');
  if (!storeId || !sessionId || !bytes) return null;

  await checkpointer.scanNow(folder);
  const all = turnChangesTo(parts, storeId, folder, file.path);
  // To find the turn that removed a line, run the history backwards. That turn then adds the line.
  const ordered =
    side === 'new' ? all : all.reverse().map((one) => ({ ...one, from: one.to, to: one.from }));
  // An earlier turn's own diff shows an earlier version, so the search starts at that version.
  const start = ordered.findIndex(
    ({ from }) => from?.id === file[side === 'new' ? 'after' : 'before']?.id,
  );
  const { added } = await stores.use(storeId, folder.host, ({ objects }) =>
    authorsOfLines(objects, bytes, ordered.slice(Math.max(0, start))),
  );
  const turn = added[line - 1];
  if (!turn) return null;
  const position = journal.item(turn.sessionId, messageKey(turn.id))?.position;
  const isShown = position !== undefined && journal.itemAt(turn.sessionId, position);
  const message = openingOf(parts, turn);
  return { sessionId: turn.sessionId, message, position: isShown ? position : null };
}
