// Vite plugins that shorten each launch.

/**
 * Has Node read the output as CommonJS. As ES modules it starts slower: importing one of Node's or
 * Electron's modules then loads everything that it could export.
 * @returns {import('vite').Plugin}
 */
export function commonJsFolder() {
  return {
    name: 'common-js-folder',
    generateBundle() {
      this.emitFile({ type: 'asset', fileName: 'package.json', source: '{"type":"commonjs"}\n' });
    },
  };
}

/**
 * Has V8 cache the code of every function, where each launch would compile each at its first call.
 * The hint counts only on the first line, so it is added after all else.
 * @returns {import('vite').Plugin}
 */
export function eagerCompilation() {
  return {
    name: 'eager-compilation',
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        for (const file of Object.values(bundle)) {
          if (file.type === 'chunk') file.code = `//# allFunctionsCalledOnLoad\n${file.code}`;
        }
      },
    },
  };
}
