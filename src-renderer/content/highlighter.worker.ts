import { createCssVariablesTheme, createHighlighterCoreSync } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import type { HighlightRequest, Line } from './highlight-messages';

/** Each key lists the code fence names and file extensions of one language. */
const grammars = {
  'c h': () => import('shiki/langs/c.mjs'),
  'cpp c++ cc hpp': () => import('shiki/langs/cpp.mjs'),
  'csharp cs c#': () => import('shiki/langs/csharp.mjs'),
  'css scss less': () => import('shiki/langs/css.mjs'),
  'diff patch': () => import('shiki/langs/diff.mjs'),
  'docker dockerfile': () => import('shiki/langs/docker.mjs'),
  'go golang': () => import('shiki/langs/go.mjs'),
  'html vue svelte': () => import('shiki/langs/html.mjs'),
  java: () => import('shiki/langs/java.mjs'),
  'jsonc json json5 jsonl': () => import('shiki/langs/jsonc.mjs'),
  'kotlin kt': () => import('shiki/langs/kotlin.mjs'),
  lua: () => import('shiki/langs/lua.mjs'),
  'make makefile': () => import('shiki/langs/make.mjs'),
  'markdown md': () => import('shiki/langs/markdown.mjs'),
  php: () => import('shiki/langs/php.mjs'),
  'powershell ps1': () => import('shiki/langs/powershell.mjs'),
  'python py': () => import('shiki/langs/python.mjs'),
  'ruby rb': () => import('shiki/langs/ruby.mjs'),
  'rust rs': () => import('shiki/langs/rust.mjs'),
  'shellscript sh bash shell zsh console': () => import('shiki/langs/shellscript.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  swift: () => import('shiki/langs/swift.mjs'),
  'toml ini': () => import('shiki/langs/toml.mjs'),
  'tsx jsx': () => import('shiki/langs/tsx.mjs'),
  'typescript ts javascript js mjs cjs mts cts': () => import('shiki/langs/typescript.mjs'),
  'xml svg': () => import('shiki/langs/xml.mjs'),
  'yaml yml': () => import('shiki/langs/yaml.mjs'),
};

const theme = createCssVariablesTheme({ name: 'app', variablePrefix: '--code-' });
const plainColour = 'var(--code-foreground)';
const engine = createJavaScriptRegexEngine({ forgiving: true });
const highlighter = createHighlighterCoreSync({ themes: [theme], langs: [], engine });

async function highlight({ text, language, before }: HighlightRequest): Promise<Line[]> {
  const match = Object.entries(grammars).find(([names]) =>
    names.split(' ').includes(language.toLowerCase()),
  );
  if (!match) return [];
  const [names, load] = match;
  const [lang = ''] = names.split(' ');
  if (!highlighter.getLoadedLanguages().includes(lang)) await highlighter.loadLanguage(load());

  const lines = highlighter.codeToTokensBase(text, {
    lang,
    theme: 'app',
    grammarContextCode: before,
    tokenizeMaxLineLength: 2000,
    // Shiki 4.6 compiles a grammar during its first line, which can exceed the default limit.
    tokenizeTimeLimit: 5000,
  });
  return lines.map((line, index) => {
    const tokens = line.map(({ content, color }) =>
      color === plainColour ? { content } : { content, color },
    );
    if (index < lines.length - 1) tokens.push({ content: '\n' });
    return { text: tokens.map(({ content }) => content).join(''), tokens };
  });
}

// Code that cannot be coloured is still shown, plain.
self.onmessage = ({ data }: MessageEvent<HighlightRequest>) =>
  highlight(data).then(
    (lines) => self.postMessage(lines),
    () => self.postMessage([]),
  );
