// Delays quitting, or closing a window, until every affected page has saved what the user typed. The windows
// and the app's quit events all go through here. If a page fails to save or does not answer, the user can wait,
// copy the text, leave anyway or cancel. A forced quit (a signal or a logout) asks nothing, and waits only
// until the timeout.

import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Payload } from '#contract/requests';
import type { Audience, Client } from '../api/audience';
import type { DraftStore } from '../drafts/draft-store';
import type { Dispatcher } from '../operations/dispatcher';
import type { SettingsFile } from '../settings/settings-file';
import { sessionsWithWork, workOf, type Work, type WorkParts } from './unfinished-work';

export type UnsavedChoice = 'wait' | 'copy' | 'leave' | 'cancel';

export type LastWindowChoice = 'keep-running' | 'quit' | 'cancel';

/** Each dialog closes by itself when its signal aborts. */
export interface QuitDialogs {
  confirmStopping(work: Work, signal: AbortSignal): Promise<boolean>;
  offerToKeepRunning(work: Work, signal: AbortSignal): Promise<LastWindowChoice>;
  askAboutUnsaved(leaving: 'quit' | 'close', signal: AbortSignal): Promise<UnsavedChoice>;
  copy(text: string): Promise<void>;
}

interface QuitParts extends WorkParts {
  readonly dispatcher: Dispatcher;
  readonly settings: SettingsFile;
  readonly drafts: DraftStore;
  close(): Promise<void>;
}

type Report = Omit<Payload<'reportFlush'>, 'flushId'>;

export class QuitBarrier {
  /** Each page's latest report, by flush id. The report is null until the page answers. */
  readonly #flushes = new Map<string, Map<Client, Report | null>>();
  readonly #reports = new EventEmitter();
  readonly #forced = new AbortController();
  #quitting: Promise<boolean> | undefined;
  /** The user has just chosen Stop and quit for the last window, and is not asked a second time. */
  #hasAgreed = false;

  constructor(
    private readonly parts: QuitParts,
    private readonly audience: Audience,
    private readonly dialogs: QuitDialogs,
    private readonly timeoutMs = 5000,
  ) {}

  /** Resolves to true once everything has shut down, or to false if the user cancelled. */
  quit({ force = false } = {}): Promise<boolean> {
    if (force) this.#forced.abort();
    this.#quitting ??= this.#quit().then((hasQuit) => {
      if (!hasQuit) this.#quitting = undefined;
      return hasQuit;
    });
    return this.#quitting;
  }

  /** Closing one of several windows only needs that window's page to save. Turns keep running. */
  mayClose(client: Client): Promise<boolean> {
    return this.#flush([client], 'close');
  }

  /** Decides what closing the last window means. For `keep-running`, the window's page has saved. */
  async closeLast(client: Client): Promise<LastWindowChoice> {
    const work = await workOf(this.parts, sessionsWithWork(this.parts));
    if (!work) return 'quit';
    const choice = this.parts.settings.current.keepRunning
      ? 'keep-running'
      : await this.dialogs.offerToKeepRunning(work, this.#forced.signal);
    this.#hasAgreed = choice === 'quit';
    return choice === 'keep-running' && !(await this.mayClose(client)) ? 'cancel' : choice;
  }

  report(client: Client, { flushId, ...report }: Payload<'reportFlush'>): void {
    this.#flushes.get(flushId)?.set(client, report);
    this.#reports.emit('report');
  }

  /** A page that has crashed or closed has nothing more to save. */
  forget(client: Client): void {
    for (const pages of this.#flushes.values()) pages.delete(client);
    this.#reports.emit('report');
  }

  async #quit(): Promise<boolean> {
    const { dispatcher } = this.parts;
    const forced = this.#forced.signal;
    dispatcher.pause();

    const sessions = sessionsWithWork(this.parts).filter(
      ({ turnId, waitsUntil }) => turnId ?? waitsUntil,
    );
    const mayAsk = !this.#hasAgreed && !forced.aborted;
    this.#hasAgreed = false;
    const work = mayAsk && (await workOf(this.parts, sessions));
    const agreed = !work || forced.aborted || (await this.dialogs.confirmStopping(work, forced));
    if ((agreed || forced.aborted) && (await this.#flush(this.audience.clients, 'quit'))) {
      await this.parts.close();
      return true;
    }
    dispatcher.resume();
    return false;
  }

  async #flush(clients: readonly Client[], leaving: 'quit' | 'close'): Promise<boolean> {
    const flushId = randomUUID();
    const started = clients.filter(({ hasStarted }) => hasStarted);
    const pages = new Map<Client, Report | null>(started.map((client) => [client, null]));
    this.#flushes.set(flushId, pages);
    for (const client of started) client.send({ type: 'flush', flushId });

    const states = (): (Report['state'] | undefined)[] => [...pages.values()].map((r) => r?.state);
    const isSaved = (): boolean => states().every((state) => state === 'saved');
    const timeout = (): AbortSignal => AbortSignal.timeout(this.timeoutMs);
    const forced = this.#forced.signal;
    try {
      await this.#until(
        () => isSaved() || (!forced.aborted && states().includes('failed')),
        timeout(),
      );
      while (!isSaved() && !forced.aborted) {
        const obsolete = new AbortController();
        void this.#until(isSaved, obsolete.signal).then(() => obsolete.abort());
        const choice = await this.dialogs.askAboutUnsaved(
          leaving,
          AbortSignal.any([obsolete.signal, forced]),
        );
        const wasClosedForUs = obsolete.signal.aborted || forced.aborted;
        obsolete.abort();

        if (choice === 'leave' || wasClosedForUs) break;
        if (choice === 'copy') await this.dialogs.copy(this.#unsavedText(pages));
        if (choice === 'wait') await this.#until(isSaved, timeout());
        if (choice === 'cancel') {
          for (const client of pages.keys()) client.send({ type: 'flush-cancelled' });
          return false;
        }
      }
      return true;
    } finally {
      this.#flushes.delete(flushId);
    }
  }

  async #until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    while (!condition() && !signal.aborted) {
      await once(this.#reports, 'report', { signal }).catch(() => undefined);
    }
  }

  /** A hung page cannot report its unsaved text, so fall back to its last saved draft. */
  #unsavedText(pages: ReadonlyMap<Client, Report | null>): string {
    const texts = [...pages].map(([{ draftId }, report]) => {
      if (report) return report.unsavedText;
      return draftId ? this.parts.drafts.get(draftId).content.text : '';
    });
    return texts.filter(Boolean).join('\n\n');
  }
}
