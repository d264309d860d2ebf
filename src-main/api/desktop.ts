import type { Payload } from '#contract/requests';
import type { Client } from './audience';

export interface Desktop {
  openWindow(draftId: string): void;
  rememberWindows(): void;
  chooseFolder(): Promise<string | null>;
  chooseSessionFiles(): Promise<string[]>;
  chooseNewFile(suggestedName: string): Promise<string | null>;
  openPath(path: string): Promise<void>;
  /** Opens a file that an agent wrote. A file that the system might execute is only shown in its folder. */
  openWithoutRunning(path: string): Promise<void>;
  openInBrowser(address: string): Promise<void>;
  openLogs(): Promise<void>;
  usesScreenReader(): boolean;
  reportFlush(client: Client, report: Payload<'reportFlush'>): void;
}
