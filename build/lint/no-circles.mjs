import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import typescript from 'typescript';
import { root } from '../commands.mjs';

/** @type {Map<string, { text: string, imports: string[] }>} */
const scanned = new Map();

/**
 * The project's own files that a file imports, in any way: for types alone and on demand too.
 * @param {string} file
 */
function importsOf(file, text = readFileSync(file, 'utf8')) {
  const known = scanned.get(file);
  if (known?.text === text) return known.imports;
  const imports = typescript.preProcessFile(text).importedFiles.flatMap(({ fileName }) => {
    const name = fileName.replace(/^#contract/, path.join(root, 'src-preload/contract'));
    if (!name.startsWith('.') && !path.isAbsolute(name)) return [];
    const candidates = ['.ts', '.tsx'].map((end) => path.resolve(path.dirname(file), name + end));
    return candidates.find(existsSync) ?? [];
  });
  scanned.set(file, { text, imports });
  return imports;
}

/**
 * The shortest way from a file back to itself, or null if there is none.
 * @param {string} start
 * @param {string} text
 */
function circleFrom(start, text) {
  const ways = new Map(importsOf(start, text).map((file) => [file, [start, file]]));
  for (const [file, way] of ways) {
    if (file === start) return way;
    for (const next of importsOf(file)) if (!ways.has(next)) ways.set(next, [...way, next]);
  }
  return null;
}

/**
 * The usual plugins pass over imports of types, which tie two files together just as well.
 * @type {import('eslint').Rule.RuleModule}
 */
export const noCircles = {
  meta: { type: 'problem', schema: [] },
  create: (context) => ({
    Program(node) {
      const circle = circleFrom(context.filename, context.sourceCode.text);
      const names = circle?.map((file) => path.basename(file)).join(' → ');
      if (names) context.report({ node, message: `These imports make a circle: ${names}` });
    },
  }),
};
