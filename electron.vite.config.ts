import path from 'node:path';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import { furtherLicenses } from './build/further-licenses.mjs';
import { orderlyRestart } from './build/orderly-restart.mjs';
import { commonJsFolder, eagerCompilation } from './build/start-up-plugins.mjs';
import { requests } from './src-preload/contract/requests';

const resolve = { alias: { '#contract': path.resolve('src-preload/contract') } };

/** The `module` field of @xterm/headless 6.0.0 names a file that the package does not have. */
const headlessModule = '@xterm/headless/lib-headless/xterm-headless.mjs';

/** The notices of the libraries that are bundled in. */
const license = { fileName: 'licenses.md' };
const unlisted = [
  '@fontsource-variable/inter',
  '@fontsource-variable/jetbrains-mono',
  'tailwindcss',
  'mermaid',
  'shiki',
  '@shikijs/vscode-textmate',
  'oniguruma-to-es',
  'oniguruma-parser',
  'regex',
  'regex-recursion',
  'regex-utilities',
  '@xterm/addon-serialize',
  '@xterm/headless',
];

export default defineConfig({
  main: {
    resolve,
    plugins: [orderlyRestart(), commonJsFolder()],
    build: {
      license,
      lib: {
        entry: { index: 'src-main/index.ts', 'pty-host': 'src-main/desktop/pty-host-entry.ts' },
        formats: ['cjs'],
      },
      rolldownOptions: {
        output: {
          strict: true,
          entryFileNames: '[name].js',
          chunkFileNames: '[name]-[hash].js',
          // V8 keeps the source in memory. The names stay, for the stacks in the log.
          minify: { compress: true, mangle: false },
        },
      },
    },
  },
  preload: {
    resolve,
    // The preload needs the requests' names but not their schemas, which would slow each launch.
    define: { REQUEST_NAMES: JSON.stringify(Object.keys(requests)) },
    // A sandboxed preload cannot be an ES module.
    build: { lib: { entry: 'src-preload/index.ts', formats: ['cjs'] } },
  },
  renderer: {
    root: 'src-renderer',
    resolve: { alias: { ...resolve.alias, '@xterm/headless': headlessModule } },
    plugins: [react(), tailwindcss(), eagerCompilation(), furtherLicenses(unlisted)],
    worker: { format: 'es' },
    build: {
      license,
      minify: true,
      assetsInlineLimit: 0,
      rolldownOptions: { input: path.resolve('src-renderer/index.html') },
    },
  },
});
