// The CodeMirror set-up that the file editor and the conflict view share. Its look is in `ui/editor.css`.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import {
  HighlightStyle,
  indentUnit,
  LanguageDescription,
  syntaxHighlighting,
} from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { StateEffect, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const colour = (token: string): string => `var(--code-token-${token})`;

const colours = HighlightStyle.define([
  { tag: [tags.comment, tags.meta], color: colour('comment') },
  { tag: [tags.keyword, tags.operator], color: colour('keyword') },
  { tag: [tags.string, tags.regexp, tags.tagName, tags.inserted], color: colour('string') },
  { tag: [tags.literal, tags.atom, tags.definition(tags.variableName)], color: colour('constant') },
  {
    tag: [
      tags.function(tags.variableName),
      tags.function(tags.propertyName),
      tags.function(tags.definition(tags.variableName)),
      tags.typeName,
      tags.className,
      tags.attributeName,
      tags.link,
    ],
    color: colour('function'),
  },
  { tag: [tags.deleted, tags.invalid], color: colour('deleted') },
  { tag: [tags.heading, tags.strong], fontWeight: '600' },
  { tag: tags.emphasis, fontStyle: 'italic' },
]);

/** These keys stay Holdfast's: a submit key, and the list of shortcuts. */
const keptKeys = ['Mod-Enter', 'Mod-/'];

export function showingCode(label: string): Extension {
  return [
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    highlightSpecialChars(),
    syntaxHighlighting(colours),
  ];
}

/** New lines are indented in the way that `sample` is. */
export function editingCode(sample: string): Extension {
  const unit = /^\t/m.test(sample) ? '\t' : ' '.repeat(/^ {2}\S/m.test(sample) ? 2 : 4);
  const keys = defaultKeymap.filter(({ key }) => !keptKeys.includes(key ?? ''));
  return [history(), indentUnit.of(unit), keymap.of([...keys, ...historyKeymap])];
}

/** Loads the grammar for the file's name, if there is one. Until then the code is plain. */
export async function highlightAs(path: string, ...views: EditorView[]): Promise<void> {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const language = await LanguageDescription.matchFilename(languages, name)?.load();
  for (const view of language ? views : []) {
    view.dispatch({ effects: StateEffect.appendConfig.of(language?.language ?? []) });
  }
}
