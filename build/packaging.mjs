// electron-builder's configuration. It packages for this machine's system and processor only,
// because npm installs ripgrep for no other.
import fs from 'node:fs';
import path from 'node:path';
import { provideElectron } from './electron-binary.mjs';

const machine = `${process.platform}-${process.arch}`;
const { folder } = provideElectron();

/** @type {import('electron-builder').Configuration} */
export default {
  appId: 'local.holdfast',
  artifactName: 'holdfast-${version}-${os}-${arch}.${ext}',
  directories: { buildResources: 'resources' },
  publish: null,

  // Naming the Electron that is already here keeps the build offline, and ships what was tested.
  electronDist: folder,
  electronVersion: fs.readFileSync(path.join(folder, 'version'), 'utf8').trim().replace(/^v/, ''),
  afterPack({ appOutDir, packager }) {
    // electron-builder removes Electron's sample app only from a copy that it downloaded itself.
    fs.rmSync(path.join(packager.getResourcesDir(appOutDir), 'default_app.asar'), { force: true });
  },

  npmRebuild: false,
  files: [
    'out',
    'resources/icons/64x64.png',
    'LICENSE',
    '!**/node-addon-api/**',
    process.platform === 'win32'
      ? '!node_modules/koffi/{doc,lib,vendor}'
      : '!node_modules/{koffi,@koromix/*}/**',
    '!node_modules/@xterm/headless/**/*.{mjs,map}',
    '!node_modules/node-pty/{src,scripts,third_party}',
    `!node_modules/node-pty/prebuilds/!(${machine})/**`,
    '!node_modules/node-pty/**/*.pdb',
    '!node_modules/better-sqlite3/{deps,src}',
    `!node_modules/better-sqlite3/prebuilds/!(${machine}.node)`,
  ],
  asar: { smartUnpack: false },
  // node-pty starts helper programs and a worker from its own folder.
  asarUnpack: [
    '**/*.node',
    'node_modules/node-pty/**',
    `node_modules/@vscode/ripgrep-${machine}/bin/*`,
  ],

  electronFuses: {
    runAsNode: false,
    enableNodeCliInspectArguments: false,
    // Off, it would take NODE_EXTRA_CA_CERTS from agents too. A packaged app runs no code that NODE_OPTIONS names.
    enableNodeOptionsEnvironmentVariable: true,
    grantFileProtocolExtraPrivileges: false,
    onlyLoadAppFromAsar: true,
    enableEmbeddedAsarIntegrityValidation: true,
    // Changing a fuse breaks the signature, without which Apple silicon starts nothing.
    resetAdHocDarwinSignature: true,
  },

  linux: {
    target: ['AppImage', 'deb'],
    executableName: 'holdfast',
    icon: 'resources/icons',
    category: 'Development',
    maintainer: 'The Holdfast authors',
    syncDesktopName: true,
  },
  // By default the AppImage's menu entry passes --no-sandbox.
  appImage: { executableArgs: [] },
  mac: {
    target: 'dmg',
    // Electron 44 and later do not start on an older macOS.
    minimumSystemVersion: '13.0',
    icon: 'resources/icon-mac.png',
    category: 'public.app-category.developer-tools',
  },
  win: { target: 'nsis', icon: 'resources/icon.png' },
  nsis: { oneClick: false, allowToChangeInstallationDirectory: true },
};
