// Finds the commands that a project declares. Reading them runs nothing.
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { ProjectScript } from '#contract/terminal';
import { pathRulesOf } from '../base/path-rules';
import { decodeText } from '../base/text-encoding';
import type { HostFolder } from '../hosts/host';
import { quoted } from '../hosts/shell-quote';

const maxBytes = 1024 * 1024;
const maxOffered = 60;
const likelyFirst = ['dev', 'start', 'serve', 'run', 'web', 'watch', 'preview'];

const managersByLockFile = new Map([
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
]);

const manifest = z.object({
  packageManager: z.string().catch(''),
  scripts: z.record(z.string(), z.string().nullable().catch(null)).catch({}),
});

type Reader = (text: string, files: readonly string[]) => ProjectScript[];

const always =
  (name: string, line: string): Reader =>
  () => [{ name, line, detail: null }];

const readers: Record<string, Reader> = {
  'package.json': packageScripts,
  Procfile: (text) =>
    [...text.matchAll(/^([\w-]+):[ \t]*(\S.*)/gm)].map(([, name = '', line = '']) => ({
      name,
      line: line.trim(),
      detail: null,
    })),
  Makefile: (text) =>
    [...text.matchAll(/^(\w[\w-]*)[ \t]*:(?!:?=)/gm)].map(([, name = '']) => ({
      name,
      line: `make ${name}`,
      detail: null,
    })),
  'Cargo.toml': always('run', 'cargo run'),
  'go.mod': always('run', 'go run .'),
  'manage.py': always('serve', 'python3 manage.py runserver'),
};

/** The scripts that are most likely to be a dev server come first. */
export async function declaredScripts(
  { host, cwd }: HostFolder,
  most = maxOffered,
): Promise<ProjectScript[]> {
  const wanted = [...Object.keys(readers), ...managersByLockFile.keys()];
  const files = [...(await host.disk.inspect(cwd, wanted)).keys()];
  const scripts: ProjectScript[] = [];
  for (const [file, read] of Object.entries(readers).filter(([name]) => files.includes(name))) {
    const bytes = await host.disk.readFile(pathRulesOf(cwd).join(cwd, file), maxBytes);
    scripts.push(...read((bytes && decodeText(bytes)?.text) ?? '', files));
  }
  const rankOf = ({ name }: ProjectScript): number =>
    likelyFirst.includes(name) ? likelyFirst.indexOf(name) : likelyFirst.length;
  const distinct = new Map(scripts.map((script) => [script.line, script]));
  return [...distinct.values()].sort((a, b) => rankOf(a) - rankOf(b)).slice(0, most);
}

function packageScripts(text: string, files: readonly string[]): ProjectScript[] {
  const { scripts = {}, packageManager = '' } = manifest.safeParse(parse(text)).data ?? {};
  const manager =
    /^(npm|pnpm|yarn|bun)@/.exec(packageManager)?.[1] ??
    files.map((file) => managersByLockFile.get(file)).find(Boolean) ??
    'npm';
  // Skip "pre" and "post" scripts, which npm runs by itself, and names with a leading dash, which
  // npm would read as options.
  const isHook = (name: string): boolean =>
    Object.hasOwn(scripts, /^(?:pre|post)(.+)/.exec(name)?.[1] ?? '');
  return Object.entries(scripts)
    .filter(([name, detail]) => detail && /^\w[^\p{Cc}]*$/u.test(name) && !isHook(name))
    .map(([name, detail]) => ({ name, line: `${manager} run ${quoted(name)}`, detail }));
}
