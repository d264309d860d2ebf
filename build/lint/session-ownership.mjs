import { readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from '../commands.mjs';

/** @typedef {import('@typescript-eslint/types').TSESTree.Node} Node */

const contract = readFileSync(path.join(root, 'src-preload/contract/session.ts'), 'utf8');
const declaration = /^export interface Session .*?^}/ms.exec(contract)?.[0] ?? '';
const fields = new Set([...declaration.matchAll(/^ {2}readonly (\w+)/gm)].map(([, name]) => name));

const mutators = /^(Object\.(assign|definePropert(y|ies))|Reflect\.(set|deleteProperty))$/;
const copiers = /^((globalThis\.|window\.)?structuredClone|Object\.assign)$/;

/**
 * @param {Node} key
 * @param {boolean} computed
 * @returns {string | null} null if it is known only at run time
 */
function nameOf(key, computed) {
  if (key.type === 'Literal') return String(key.value);
  return key.type === 'Identifier' && !computed ? key.name : null;
}

/**
 * Only `sessions/` changes or copies a session record. A record is whatever goes by the name
 * `session`, or is an alias of that, so the rule needs no types.
 * @type {import('eslint').Rule.RuleModule}
 */
export const sessionOwnership = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const { sourceCode } = context;
    const asEslint = (/** @type {Node} */ node) => /** @type {import('eslint').Rule.Node} */ (node);

    /**
     * What an expression or a pattern stands for: a record, something inside one, or neither.
     * @param {Node | null | undefined} node
     * @param {Set<Node>} seen
     * @returns {'record' | 'inside' | undefined}
     */
    function kindOf(node, seen = new Set()) {
      if (!node || seen.has(node)) return undefined;
      seen.add(node);
      const anyOf = (/** @type {(Node | null | undefined)[]} */ nodes) =>
        nodes.map((one) => kindOf(one, seen)).find(Boolean);

      switch (node.type) {
        case 'ChainExpression':
        case 'TSAsExpression':
        case 'TSNonNullExpression':
        case 'TSSatisfiesExpression':
          return kindOf(node.expression, seen);
        case 'LogicalExpression':
          return anyOf([node.left, node.right]);
        case 'ConditionalExpression':
          return anyOf([node.consequent, node.alternate]);
        case 'MemberExpression':
          return member(kindOf(node.object, seen), nameOf(node.property, node.computed));
        case 'Property':
          return member(kindOf(node.parent, seen), nameOf(node.key, node.computed));
        case 'AssignmentPattern':
        case 'ObjectPattern':
          return kindOf(sourceOf(node), seen);
        case 'Identifier': {
          const bindings = bindingsOf(node);
          if (bindings.some(isString)) return undefined;
          return node.name === 'session' ? 'record' : anyOf(bindings.map(sourceOf));
        }
        default:
          return undefined;
      }
    }

    /**
     * @param {ReturnType<typeof kindOf>} owner
     * @param {string | null} name
     * @returns {ReturnType<typeof kindOf>}
     */
    function member(owner, name) {
      if (owner === 'inside' || (owner && (name === null || fields.has(name)))) return 'inside';
      return name === 'session' ? 'record' : undefined;
    }

    /**
     * Every place where a variable is declared or assigned.
     * @param {Node & { name: string }} identifier
     */
    function bindingsOf(identifier) {
      /** @type {import('eslint').Scope.Scope | null} */
      let scope = sourceCode.getScope(asEslint(identifier));
      while (scope && !scope.set.has(identifier.name)) scope = scope.upper;
      const { identifiers = [], references = [] } = scope?.set.get(identifier.name) ?? {};
      const written = references.filter((use) => use.isWrite()).map((use) => use.identifier);
      return /** @type {Node[]} */ ([...identifiers, ...written]);
    }

    /** Where a binding or a pattern gets its value. @param {Node} target */
    function sourceOf({ parent }) {
      if (parent?.type === 'VariableDeclarator') return parent.init;
      if (parent?.type === 'AssignmentExpression') return parent.right;
      return parent?.type === 'Property' || parent?.type === 'AssignmentPattern' ? parent : null;
    }

    /** @param {Node} binding */
    function isString(binding) {
      const source = sourceOf(binding);
      const type = binding.type === 'Identifier' && binding.typeAnnotation?.typeAnnotation.type;
      const isText = source?.type === 'Literal' && typeof source.value === 'string';
      return isText || source?.type === 'TemplateLiteral' || type === 'TSStringKeyword';
    }

    /** @param {Node} node @param {'changes' | 'copies'} verb */
    function report(node, verb) {
      context.report({ node: asEslint(node), message: `Only sessions/ ${verb} a session record.` });
    }

    /** @param {Node} node */
    function checkWrite(node) {
      const { parent } = node;
      if (parent?.type.match(/^(Chain|TSAs|TSNonNull)Expression$/)) return checkWrite(parent);
      const isWritten =
        (parent &&
          'left' in parent &&
          /^(Assignment|For)/.test(parent.type) &&
          parent.left === node) ||
        (parent?.type === 'UnaryExpression' && parent.operator === 'delete') ||
        (parent?.type === 'Property' &&
          parent.parent.type === 'ObjectPattern' &&
          parent.value === node) ||
        /^(UpdateExpression|ArrayPattern|RestElement)$/.test(parent?.type ?? '');
      if (isWritten && kindOf(node) === 'inside') report(node, 'changes');
    }

    /** @param {Node} node */
    function checkCall(node) {
      if (node.type !== 'CallExpression') return;
      const callee = sourceCode.getText(asEslint(node.callee));
      const [first] = node.arguments;
      const isPush =
        node.callee.type === 'MemberExpression' &&
        /\.(push|pop|shift|unshift|splice|sort|reverse|fill)$/.test(callee);
      if (
        (mutators.test(callee) && kindOf(first)) ||
        (isPush && kindOf(node.callee) === 'inside')
      ) {
        report(node, 'changes');
      } else if (copiers.test(callee) && node.arguments.some((one) => kindOf(one) === 'record')) {
        report(node, 'copies');
      }
    }

    /** @param {Node} node */
    function checkSpread(node) {
      const spread =
        node.type === 'RestElement' ? node.parent : 'argument' in node ? node.argument : null;
      if (kindOf(spread) === 'record') report(node, 'copies');
    }

    return /** @type {import('eslint').Rule.RuleListener} */ (
      /** @type {unknown} */ ({
        MemberExpression: checkWrite,
        CallExpression: checkCall,
        'ObjectExpression > SpreadElement, ObjectPattern > RestElement, JSXSpreadAttribute':
          checkSpread,
      })
    );
  },
};
