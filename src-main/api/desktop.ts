import type { Payload } from '#contract/requests';
import type { Client } from './audience';

/** What a request can ask of the windows and the operating system. */
export interface Desktop {
  openWindow(draftId: string): void;
  /** Stores what each window shows, for the next launch. */
  rememberWindows(): void;
  chooseFolder(): Promise<string | null>;
  chooseSessionFiles(): Promise<string[]>;
  chooseNewFile(suggestedName: string): Promise<string | null>;
  openPath(path: string): Promise<void>;
  /** For a file that an agent wrote. One that the system might run is only shown in its folder. */
  openWithoutRunning(path: string): Promise<void>;
  openInBrowser(address: string): Promise<void>;
  openLogs(): Promise<void>;
  /** Tells the quit barrier how far a page is with saving. */
  reportFlush(client: Client, report: Payload<'reportFlush'>): void;
}
