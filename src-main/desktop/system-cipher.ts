import { safeStorage } from 'electron';
import type { Cipher } from '../settings/key-store';

/**
 * Electron 45 deprecates these synchronous calls and 46 removes them, but Electron 41.1, which Holdfast falls
 * back on, has no others. Electron's documentation says that `decryptStringAsync` opens what they stored.
 */
export const systemCipher: Cipher = {
  // Without a keyring, Chromium on Linux encrypts with a fixed, public password, which protects nothing.
  isAvailable: () =>
    safeStorage.isEncryptionAvailable() &&
    (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text'),
  encrypt: (text) => safeStorage.encryptString(text),
  decrypt: (bytes) => safeStorage.decryptString(bytes),
};
