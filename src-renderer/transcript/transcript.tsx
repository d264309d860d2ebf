import { ArrowDown } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { PendingMessages } from '../operations/pending-messages';
import { IconButton } from '../ui/button';
import { Callout } from '../ui/callout';
import { Announcer } from './announcer';
import { FindBar } from './find-bar';
import { FoldRow } from './fold-row';
import { ItemView } from './item-view';
import { ResumeOffer } from './resume-offer';
import { TranscriptStore } from './transcript-store';
import { useHighlight } from './use-highlight';
import { setFoldOpen, useRows } from './use-rows';
import { useScrolling } from './use-scrolling';
import { WorkingLine } from './working-line';

interface TranscriptProps {
  readonly sessionId: string;
  readonly editor: DraftEditor;
}

/** The estimated height of an unmeasured item. A low estimate would render far more items than fit. */
const itemHeight = 160;
const indent = 22;

export default function Transcript(props: TranscriptProps): ReactNode {
  const load = useStore(useStoreOf(TranscriptStore).state, (state) => state.load);
  if (typeof load === 'string') {
    return (
      <>
        {load === 'ready' && <LoadedTranscript {...props} />}
        <FindBar />
      </>
    );
  }
  return (
    <div className="column py-6">
      <Callout tone="error" role="alert">
        The transcript could not be read. {load.problem}
      </Callout>
    </div>
  );
}

function LoadedTranscript({ sessionId, editor }: TranscriptProps): ReactNode {
  const transcript = useStoreOf(TranscriptStore);
  const rows = useRows(sessionId);
  const hasLater = useStore(transcript.state, (state) => state.hasLater);
  const mark = useStore(transcript.state, (state) => state.mark);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { isEndInView, hasShifted, stay } = useScrolling(rows, scroller, list);
  useHighlight(scroller, mark);
  const lastSent = rows
    .flatMap((row) => ('item' in row ? row.item.body : []))
    .findLast(({ type }) => type === 'user');
  const lastShownText = lastSent?.type === 'user' ? lastSent.text : undefined;

  return (
    <>
      {/* A live log would read out every token, so `Announcer` reads finished replies instead. */}
      <div
        ref={scroller}
        role="log"
        aria-label="Transcript"
        aria-live="off"
        tabIndex={0}
        className="h-full overflow-y-auto -outline-offset-2 [overflow-anchor:none] [scrollbar-gutter:stable_both-edges]"
      >
        <div className="column holds-virtual-list py-4">
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={rows}
            shift={hasShifted}
            itemSize={itemHeight}
            startMargin={16}
            bufferSize={500}
          >
            {(row, index) => (
              <div key={row.key} data-row={index} style={{ paddingLeft: row.depth * indent }}>
                {'item' in row ? (
                  <ItemView item={row.item} isMarked={row.position === mark?.position} />
                ) : (
                  <FoldRow
                    fold={row.fold}
                    position={row.position}
                    onToggle={() => {
                      stay();
                      transcript.clearMark();
                      setFoldOpen(row.key, !row.fold.isOpen);
                    }}
                  />
                )}
              </div>
            )}
          </Virtualizer>
          {!hasLater && <WorkingLine sessionId={sessionId} />}
          {!hasLater && <ResumeOffer sessionId={sessionId} editor={editor} />}
          {!hasLater && (
            <PendingMessages sessionId={sessionId} editor={editor} lastShownText={lastShownText} />
          )}
        </div>
      </div>
      {!isEndInView && (
        <IconButton
          icon={ArrowDown}
          label="Go to the end"
          look="plain"
          className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! shadow-card"
          onClick={() => transcript.jump(null)}
        />
      )}
      <Announcer sessionId={sessionId} />
    </>
  );
}
