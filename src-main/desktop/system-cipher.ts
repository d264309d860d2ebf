import { safeStorage } from 'electron';
import type { Cipher } from '../settings/key-store';

export const systemCipher: Cipher = {
  // Without a keyring, Chromium on Linux encrypts with a fixed, public password, which protects nothing.
  isAvailable: () =>
    safeStorage.isEncryptionAvailable() &&
    (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text'),
  encrypt: (text) => safeStorage.encryptString(text),
  decrypt: (bytes) => safeStorage.decryptString(bytes),
};
