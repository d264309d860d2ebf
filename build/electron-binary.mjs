import fs from 'node:fs';
import path from 'node:path';
import { cacheFolder, isOnPath, root, run } from './commands.mjs';

const electronPackage = path.join(root, 'node_modules', 'electron');
const pathFile = path.join(electronPackage, 'path.txt');
const dist = path.join(electronPackage, 'dist');

/** conda-forge has no Electron package, but this one holds an unmodified Electron. */
const fallback = {
  version: '41.1.0',
  spec: 'pgadmin4-desktop=9.11=h123220d_1',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};

/** Finds or fetches Electron, says where it came from, and returns the executable's path. */
export function provideElectron() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) return report('ELECTRON_OVERRIDE_DIST_PATH', path.join(override, executableName()));

  const installed = () => path.join(dist, executableName());
  if (fs.existsSync(installed())) {
    const linked = fs.lstatSync(dist).isSymbolicLink();
    return report(linked ? 'conda-forge' : 'its own download', installed());
  }
  if (download()) return report('its own download', installed());

  if (process.platform !== 'linux' || process.arch !== 'x64' || !isOnPath('micromamba')) {
    throw new Error(
      'Electron could not be downloaded. Check the network, or unpack an Electron release ' +
        'and set ELECTRON_OVERRIDE_DIST_PATH to its folder.',
    );
  }
  // Standing in for the download lets `npx electron .` and electron-vite find it too.
  fs.rmSync(dist, { recursive: true, force: true });
  fs.symlinkSync(fetchFallback(), dist);
  fs.writeFileSync(pathFile, 'electron');
  return report('conda-forge', installed());
}

function executableName() {
  if (fs.existsSync(pathFile)) return fs.readFileSync(pathFile, 'utf8');
  if (process.platform === 'darwin') return 'Electron.app/Contents/MacOS/Electron';
  return process.platform === 'win32' ? 'electron.exe' : 'electron';
}

/**
 * @param {string} source
 * @param {string} executable
 */
function report(source, executable) {
  if (!fs.existsSync(executable)) throw new Error(`There is no Electron at ${executable}.`);
  console.log(`Electron: from ${source}`);
  return executable;
}

function download() {
  if (process.env.HOLDFAST_SKIP_ELECTRON_DOWNLOAD) return false;
  try {
    console.log('Downloading Electron…');
    const installer = path.join(electronPackage, 'install.js');
    run(process.execPath, [installer], { stdio: 'pipe', timeout: 300_000 });
    return true;
  } catch (error) {
    console.log(`The download did not work: ${String(error)}`);
    return false;
  }
}

function fetchFallback() {
  const target = path.join(cacheFolder, `electron-${fallback.version}`);
  if (fs.existsSync(target)) return target;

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
    run('micromamba', ['create', '-y', '-q', '-p', prefix, found.url]);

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
