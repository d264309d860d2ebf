// The messages between the page and the syntax highlighting worker.

export interface Line {
  /** Includes the newline. */
  readonly text: string;
  readonly tokens: readonly { readonly content: string; readonly color?: string }[];
}

export interface HighlightRequest {
  readonly text: string;
  readonly language: string;
  /** The preceding code, in which a comment or a string may have begun. */
  readonly before?: string;
}
