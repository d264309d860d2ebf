/** Claude Code (claude-agent-acp 0.101) passes the quoted command to `eval` inside its own script. */
const evaluated = /&& eval ((?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+)/s;
const inShell = /^(?:\S*\/)?(?:(?:ba|z|da|fi|t?c)?sh|nu) (?:-\w+ )*?-\w*c(?: -l)?(?: --)? (.+)$/s;
const inPowerShell = / -Command "\[Console\].*\n([^]*)\n.*$/;
const quoting = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;

export function unwrapCommand(commandLine: string): string {
  const script = (inShell.exec(commandLine) ?? inPowerShell.exec(commandLine))?.[1];
  const word = script?.includes('&& pwd -P >') && evaluated.exec(script)?.[1];
  if (!word) return script ?? commandLine;
  return word.replace(
    quoting,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\([\\"$`])/g, '$1') ?? escaped ?? '',
  );
}
