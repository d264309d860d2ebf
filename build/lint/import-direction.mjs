import path from 'node:path';
import { root } from '../commands.mjs';

/** In each process, a folder imports only the folders after it. */
const layers = new Map(
  Object.entries({
    'src-main': `desktop api housekeeping library preview aside checks publishing review worktrees undo terminals operations controller sessions transcript runtimes
      agents checkpoints drafts attachments workspaces settings git hosts database base`,
    'src-renderer': `app sidebar palette settings panel preview files review publishing transcript undo checks aside asks operations composer
      terminal worktrees library navigation content ui base`,
  }).map(([area, folders]) => [area, folders.split(/\s+/)]),
);

/** Components and hooks draw. Requests, with their order and their retries, belong to the stores. */
const drawing = /^src-renderer\/.*(\.tsx|\/use-[\w-]+\.ts)$/;

/**
 * @param {string} file the importing file, from the project's root
 * @param {string} source what it imports
 * @param {boolean} isTypeOnly
 * @returns {string | null} what is wrong with that
 */
function faultOf(file, source, isTypeOnly) {
  const [area = '', part = ''] = file.split('/');
  if (/^electron($|\/)/.test(source)) {
    const mayUse =
      area === 'src-preload' ? part === 'index.ts' : ['index.ts', 'desktop'].includes(part);
    return mayUse && area !== 'src-renderer' ? null : 'Only index.ts and desktop/ import electron.';
  }

  const target = source.startsWith('.')
    ? path.posix.join(path.posix.dirname(file), source)
    : source.replace(/^#contract\//, 'src-preload/contract/');
  const [targetArea = '', targetPart = ''] = target.split('/');

  if (target.startsWith('src-preload/contract/')) {
    const takesSchemas = target.endsWith('/requests') && !isTypeOnly && area === 'src-renderer';
    return takesSchemas ? 'The page imports the requests’ types, not their schemas.' : null;
  }
  if (!source.startsWith('.')) return null;
  if (targetArea !== area) return `${area} shares only the contract with ${targetArea}.`;
  if (target === 'src-renderer/base/connection' && drawing.test(file)) {
    return 'A component or a hook makes no request. Give that to a store.';
  }

  const order = layers.get(area);
  const isEntry = file.split('/').length === 2;
  if (!order || isEntry) return null;
  if (!order.includes(part)) return `Give ${part}/ its place among the folders of ${area}.`;
  return order.indexOf(targetPart) < order.indexOf(part)
    ? `${part}/ lies below ${targetPart}. Have it passed in.`
    : null;
}

/** @type {import('eslint').Rule.RuleModule} */
export const importDirection = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const file = path.relative(root, context.filename).replaceAll(path.sep, '/');

    /** @param {import('eslint').Rule.Node & { source?: object | null, importKind?: string }} node */
    function check(node) {
      const source = node.source && 'value' in node.source ? node.source.value : null;
      const message =
        typeof source === 'string' && faultOf(file, source, node.importKind === 'type');
      if (message) context.report({ node, message });
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};
