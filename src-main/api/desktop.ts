/** What a request can ask of the operating system. */
export interface Shell {
  openWindow(draftId: string): void;
  chooseFolder(): Promise<string | null>;
  chooseSessionFiles(): Promise<string[]>;
  chooseNewFile(suggestedName: string): Promise<string | null>;
  openPath(path: string): Promise<void>;
  /** For a file that an agent wrote. One that the system might run is only shown in its folder. */
  openWithoutRunning(path: string): Promise<void>;
  openLogs(): Promise<void>;
}
