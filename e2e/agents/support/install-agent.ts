import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { configurations, type AgentId } from './configurations';

const programs = path.resolve(import.meta.dirname, '../programs/node_modules');
const electron: string = createRequire(import.meta.url)('electron');

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

function launcher(program: string, environment: Record<string, string>): string {
  const exports = Object.entries(environment).map(
    ([name, value]) => `export ${name}=${quoted(value)}\n`,
  );
  return `#!/bin/sh\n${exports.join('')}exec ${quoted(program)} "$@"\n`;
}

/**
 * Installs an agent in a scratch home, as a version manager would: only the login shell has its
 * commands on the PATH. They carry their own configuration, so they run the same from any caller.
 * Returns the folder of the commands.
 */
export function installAgent(id: AgentId, home: string, origin: string): string {
  const { commands, environment, files } = configurations[id];
  const bin = path.join(home, 'bin');
  const write = (name: string, text: string, mode = 0o600) => {
    const file = path.join(home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode });
  };

  write('.profile', `export PATH=${quoted(bin)}:"$PATH"\n`);
  // The agents need a newer Node than the project does, and Electron has one.
  write('bin/node', launcher(electron, { ELECTRON_RUN_AS_NODE: '1' }), 0o700);
  const variables = { ...environment(origin), PATH: `${bin}:/usr/local/bin:/usr/bin:/bin` };
  for (const [command, program] of Object.entries(commands)) {
    write(`bin/${command}`, launcher(path.join(programs, program), variables), 0o700);
  }
  for (const [name, content] of Object.entries(files(origin))) {
    write(name, typeof content === 'string' ? content : JSON.stringify(content));
  }
  return bin;
}
