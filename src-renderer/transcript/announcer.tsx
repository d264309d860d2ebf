import { useEffect, useState, type ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { TranscriptStore } from './transcript-store';

const spokenCharacters = 2000;

/** Tells a screen reader of a finished reply or a waiting request, once. */
export function Announcer({ sessionId }: { sessionId: string }): ReactNode {
  const library = useStoreOf(Library);
  const transcript = useStoreOf(TranscriptStore);
  const [announcement, setAnnouncement] = useState('');

  useEffect(() => {
    const stopHearingTurns = library.state.subscribe((now, before) => {
      const turnId = before.sessions.get(sessionId)?.turnId;
      const current = now.sessions.get(sessionId);
      if (current?.turnId === turnId) return;
      if (!turnId || current?.status !== 'idle') return setAnnouncement('');

      const body = transcript.state
        .getState()
        .items.findLast((item) => item.turnId === turnId)?.body;
      setAnnouncement(
        body?.type === 'assistant' ? `Reply: ${body.text.slice(0, spokenCharacters)}` : 'Finished.',
      );
    });
    const stopHearingAsks = transcript.state.subscribe((now, before) => {
      const ask = now.activity?.asks[0];
      if (ask?.id === before.activity?.asks[0]?.id) return;
      setAnnouncement(
        ask ? `The agent asks: ${ask.kind === 'permission' ? ask.tool.title : ask.message}` : '',
      );
    });
    return () => {
      stopHearingTurns();
      stopHearingAsks();
    };
  }, [library, transcript, sessionId]);

  // Clear the text once it is announced, or a screen reader would meet it twice when reading the page.
  useEffect(() => {
    const timer = setTimeout(setAnnouncement, 1000, '');
    return () => clearTimeout(timer);
  }, [announcement]);

  return (
    <div aria-live="polite" aria-atomic className="sr-only">
      {announcement}
    </div>
  );
}
