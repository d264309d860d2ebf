// Terminal output as it reads on a screen. The page shows this, and a copy or a model gets the same.

const escape = '\x1b';
/** A title or a hyperlink's address, up to the bell or the escape that ends it. */
const command = new RegExp(`${escape}\\][^\\p{Cc}]*\\p{Cc}\\\\?`, 'gu');
const control = new RegExp(`${escape}(?:\\[[0-?]*[ -/]*[@-~]|[()].|[78=>])`, 'g');
/** A progress bar goes back to its line's start, or some lines up, and draws again. */
const movement = new RegExp(`(\\r|\\n|${escape}\\[\\d*[AFG])`);

/** What is left once progress lines have been overwritten. Colours are kept. */
export function asTerminalShows(output: string): string {
  const lines = [''];
  let isAtStart = false;
  for (const [index, part] of output.replace(command, '').split(movement).entries()) {
    const isMovement = index % 2 === 1;
    if (!isMovement) {
      const overwrites: boolean = isAtStart && part.replace(control, '') !== '';
      const line = lines.pop() ?? '';
      lines.push(overwrites ? part : line + part);
      isAtStart &&= !overwrites;
    } else if (part === '\n') {
      lines.push('');
      isAtStart = false;
    } else {
      const up = /[AF]$/.test(part) ? Number(part.slice(2, -1) || 1) : 0;
      lines.length = Math.max(1, lines.length - up);
      isAtStart = true;
    }
  }
  return lines.join('\n').trimEnd();
}

/** The same with no colour codes. */
export function plainOutput(output: string): string {
  return asTerminalShows(output).replace(control, '');
}
