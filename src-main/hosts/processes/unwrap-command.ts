/** Claude Code evaluates a command, quoted, in the middle of a script of its own. */
const evaluated = /&& eval ((?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+)/s;
const inShell = /^(?:\S*\/)?(?:(?:ba|z|da|fi|t?c)?sh|nu) (?:-\w+ )*?-\w*c(?: -l)?(?: --)? (.+)$/s;
const inPowerShell = / -Command "\[Console\].*\n([^]*)\n.*$/;
const quoting = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;

/** The command that was asked for, without the shell that an agent wrapped it in. */
export function askedCommand(commandLine: string): string {
  const script = (inShell.exec(commandLine) ?? inPowerShell.exec(commandLine))?.[1];
  const word = script?.includes('&& pwd -P >') && evaluated.exec(script)?.[1];
  if (!word) return script ?? commandLine;
  return word.replace(
    quoting,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\([\\"$`])/g, '$1') ?? escaped ?? '',
  );
}
