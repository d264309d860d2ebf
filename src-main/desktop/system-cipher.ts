import { safeStorage } from 'electron';
import type { Cipher } from '../settings/key-store';

export const systemCipher: Cipher = {
  // With no keyring, Chromium on Linux "encrypts" under a password that everyone knows.
  isAvailable: () =>
    safeStorage.isEncryptionAvailable() &&
    (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text'),
  encrypt: (text) => safeStorage.encryptString(text),
  decrypt: (bytes) => safeStorage.decryptString(bytes),
};
