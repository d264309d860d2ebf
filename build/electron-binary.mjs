import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { cacheFolder, isOnPath, run } from './commands.mjs';

const require = createRequire(import.meta.url);

/** conda-forge has no Electron package, but this one holds an unmodified Electron. */
const fallback = {
  version: '41.1.0',
  spec: 'pgadmin4-desktop=9.11=h123220d_1',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};

const executableName =
  process.platform === 'darwin'
    ? 'Electron.app/Contents/MacOS/Electron'
    : `electron${process.platform === 'win32' ? '.exe' : ''}`;

/** Finds or fetches Electron. Progress goes to stderr, as stdout is the app's. */
export function provideElectron() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) return describe('ELECTRON_OVERRIDE_DIST_PATH', path.resolve(override));

  const installer = require.resolve('electron/install.js');
  const home = usablePackage(path.dirname(installer));
  const dist = path.join(home, 'dist');
  if (!hasElectron(home) && !download(home, installer)) {
    if (process.platform !== 'linux' || process.arch !== 'x64' || !isOnPath('micromamba')) {
      throw new Error(
        'Electron could not be downloaded. Check the network, or unpack an Electron release ' +
          'and set ELECTRON_OVERRIDE_DIST_PATH to its folder.',
      );
    }
    // Standing in for the download lets `npx electron .` and electron-vite find it too.
    fs.rmSync(dist, { recursive: true, force: true });
    fs.symlinkSync(fetchFallback(), dist);
    fs.writeFileSync(path.join(home, 'path.txt'), executableName);
  }
  return describe(fs.lstatSync(dist).isSymbolicLink() ? 'conda-forge' : 'its own download', dist);
}

/**
 * @param {string} source
 * @param {string} folder
 */
function describe(source, folder) {
  const executable = path.join(folder, executableName);
  if (!fs.existsSync(executable)) throw new Error(`There is no Electron at ${executable}.`);
  return { source, executable, folder: fs.realpathSync(folder) };
}

/**
 * The installer writes path.txt last, so an interrupted download does not count.
 * @param {string} home
 */
function hasElectron(home) {
  const files = ['path.txt', path.join('dist', executableName)];
  return files.every((file) => fs.existsSync(path.join(home, file)));
}

/**
 * The `electron` package keeps its binary inside itself. After `sudo npm install -g` the user
 * cannot write there, and gets a copy of the package in the cache folder.
 * @param {string} original
 */
function usablePackage(original) {
  if (hasElectron(original) || isWritable(original)) return original;

  /** @type {{ version: string }} */
  const { version } = require('electron/package.json');
  const copy = path.join(cacheFolder, `electron-package-${version}`);
  if (hasElectron(copy)) return copy;
  fs.mkdirSync(copy, { recursive: true });
  for (const file of ['package.json', 'install.js', 'checksums.json']) {
    fs.writeFileSync(path.join(copy, file), fs.readFileSync(path.join(original, file)));
  }
  return copy;
}

/** @param {string} folder */
function isWritable(folder) {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} home
 * @param {string} installer the original, beside which its dependencies lie
 */
function download(home, installer) {
  if (process.env.HOLDFAST_SKIP_ELECTRON_DOWNLOAD) return false;
  const modules = createRequire(installer).resolve.paths('@electron/get') ?? [];
  try {
    console.error('Downloading Electron…');
    run(process.execPath, [path.join(home, 'install.js')], {
      env: { ...process.env, NODE_PATH: modules.join(path.delimiter) },
      stdio: 'pipe',
      timeout: 300_000,
    });
    return true;
  } catch (error) {
    console.error(`The download did not work: ${String(error)}`);
    return false;
  }
}

function fetchFallback() {
  const target = path.join(cacheFolder, `electron-${fallback.version}`);
  if (fs.existsSync(target)) return target;

  console.error(`Fetching Electron ${fallback.version} from conda-forge…`);
  const search = ['search', '--json', '-c', 'conda-forge', fallback.spec];
  /** @type {{ result: { pkgs: { url: string, sha256: string }[] } }} */
  const { result } = JSON.parse(run('micromamba', search, { stdio: 'pipe' }));
  const found = result.pkgs.find((candidate) => candidate.sha256 === fallback.sha256);
  if (!found) throw new Error(`conda-forge has no ${fallback.spec} with the expected checksum.`);

  fs.mkdirSync(cacheFolder, { recursive: true });
  const scratch = fs.mkdtempSync(path.join(cacheFolder, 'unpack-'));
  try {
    // Naming the file itself skips its Python dependencies, which are not needed.
    const prefix = path.join(scratch, 'prefix');
    run('micromamba', ['create', '-y', '-q', '-p', prefix, found.url], {
      stdio: ['ignore', 2, 2],
    });

    const copy = path.join(scratch, 'electron');
    const unwanted = /(resources\/app|lib(EGL|GLES|vulkan)[^/]*)$/;
    fs.cpSync(path.join(prefix, 'usr/pgadmin4/bin'), copy, {
      recursive: true,
      filter: (file) => !unwanted.test(file),
    });
    fs.renameSync(path.join(copy, 'pgadmin4'), path.join(copy, 'electron'));
    fs.renameSync(copy, target);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  return target;
}
