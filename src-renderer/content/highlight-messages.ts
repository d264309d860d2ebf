// What passes between the page and the worker that colours code.

export interface Line {
  /** With its line end. */
  readonly text: string;
  readonly tokens: readonly { readonly content: string; readonly color?: string }[];
}

export interface HighlightRequest {
  readonly text: string;
  readonly language: string;
  /** The code before it, in which a comment or a string may have begun. */
  readonly before?: string;
}
