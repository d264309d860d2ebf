import { createStore } from 'zustand/vanilla';
import type { Payload } from '#contract/requests';
import type { Connection } from '../base/connection';
import type { DraftWrites } from '../base/draft-writes';
import type { Navigation } from '../navigation/navigation';
import type { Attachments } from './attachments';
import type { Editors } from './editors';

/** Saves every draft before the window closes. While `flushId` is set, the page takes no input. */
export class Closing {
  readonly state = createStore<{ readonly flushId: string | null }>(() => ({ flushId: null }));

  constructor(
    private readonly connection: Connection,
    private readonly editors: Editors,
    private readonly attachments: Attachments,
    private readonly navigation: Navigation,
    private readonly draftWrites: DraftWrites,
  ) {}

  async flush(flushId: string): Promise<void> {
    this.state.setState({ flushId });
    const report = (state: Payload<'reportFlush'>['state']): void => {
      const texts = this.editors.all.map((editor) => editor.unsavedText).filter(Boolean);
      void this.connection.once('reportFlush', { flushId, state, unsavedText: texts.join('\n\n') });
    };

    report('saving');
    while (this.state.getState().flushId === flushId) {
      const saved = await Promise.all(
        [...this.editors.all, this.draftWrites].map((one) => one.flush()),
      );
      if (saved.every(Boolean)) {
        await Promise.all([this.attachments.settled(), this.navigation.restoreTargetWritten()]);
        if (this.editors.all.every((editor) => editor.isSaved)) return report('saved');
      } else {
        report('failed');
        await this.connection.pause();
      }
    }
  }

  cancel(): void {
    this.state.setState({ flushId: null });
  }
}
