declare module 'launch-editor/get-args' {
  export default function argumentsFor(
    editor: string,
    file: string,
    line?: number,
  ): (string | number)[];
}

declare module 'launch-editor/guess' {
  /** Splits a command line into words. An operator such as `&&` comes as an object. */
  export default function wordsOf(line: string): (string | object)[];
}
