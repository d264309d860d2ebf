const megabyte = 1024 * 1024;

export const limits = {
  draftCharacters: 1_000_000,
  inlinePasteCharacters: 10_000,
  pasteBytes: 20 * megabyte,
  copiedFileBytes: 50 * megabyte,
  attachmentsPerMessage: 100,
  queuedMessages: 100,
  imageEdge: 2000,
  imageBytes: 3.5 * megabyte,
  imagePixels: 100_000_000,
  toolOutputBytes: megabyte,
  turnBytes: 500 * megabyte,
  diffBytes: 50 * megabyte,
  editedFileBytes: 2 * megabyte,
  viewedFileBytes: 20 * megabyte,
  commentedLines: 200,
  commitMessageCharacters: 20_000,
} as const;

/** The message for each limit, shared because either process may detect it. */
export const limitMessages = {
  draft: 'A message can hold 1,000,000 characters. Attach longer text as a file.',
  paste: 'A paste can be 20 MB at most. Save the text as a file and attach that.',
  terminalPaste: 'A paste can be 20 MB at most. Save the text as a file instead.',
  file: 'Pasted data can be 50 MB at most. Save it as a file and attach that.',
  attachments: 'A message can hold 100 attachments. Attach their folder instead.',
  turn: 'The turn was stopped because it had stored 500 MB, the limit for one turn.',
  comment: 'A comment can be on 200 lines at most. Choose fewer.',
  commitMessage: 'A commit message can hold 20,000 characters.',
  queue: 'A queue can hold 100 messages. Remove one, or wait for the agent.',
} as const;

export const sidebarWidths = { least: 180, most: 520 } as const;
export const panelWidths = { least: 320, most: 4000 } as const;
export const terminalHeights = { least: 120, most: 4000 } as const;
