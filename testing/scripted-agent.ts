import fs from 'node:fs';
import path from 'node:path';

/** Under Vitest the running executable is Electron. The Node that runs npm starts three times as fast. */
export function nodeProgram(name: string, ...args: string[]) {
  const script = path.join(import.meta.dirname, 'programs', name);
  const command = process.versions.electron ? process.env.npm_node_execpath : process.execPath;
  return { command, args: [script, ...args] };
}

/** A test's hold on the scripted agent: what it is to do, and what it has seen. */
export class ScriptedAgent {
  #plan = {};

  constructor(readonly folder: string) {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'log.jsonl'), '');
    this.plan({});
  }

  get definition() {
    return { name: 'Scripted', ...nodeProgram('scripted-agent.mjs', this.folder) };
  }

  plan(change) {
    this.#plan = { ...this.#plan, ...change };
    const file = path.join(this.folder, 'plan.json');
    fs.writeFileSync(`${file}.new`, JSON.stringify(this.#plan));
    fs.renameSync(`${file}.new`, file);
  }

  /** What to do on getting exactly this text. */
  on(text: string, ...steps) {
    this.plan({ scripts: { ...this.#plan.scripts, [text]: steps } });
  }

  open(gate: string) {
    fs.writeFileSync(path.join(this.folder, `gate-${gate}`), '');
  }

  seen(event: string) {
    const lines = fs
      .readFileSync(path.join(this.folder, 'log.jsonl'), 'utf8')
      .split('\n')
      .slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((entry) => entry.event === event);
  }

  get prompts() {
    return this.seen('prompt');
  }

  get texts(): string[] {
    return this.prompts.map(({ text }) => text);
  }
}
