import { randomUUID } from 'node:crypto';

export const header = (fields = {}) => ({
  type: 'session',
  format: 1,
  id: randomUUID(),
  source: 'standalone',
  title: 'Notes',
  createdAt: '2026-12-01T09:00:00Z',
  ...fields,
});

export const message = (text: string, role = 'user') => ({ type: 'message', role, text });

/** A record that is a string is written as it is. */
export const jsonLines = (...records) =>
  records
    .map((record) => `${typeof record === 'string' ? record : JSON.stringify(record)}\n`)
    .join('');

export const conversation = (length: number) =>
  Array.from({ length }, (_, index) =>
    message(`Message ${index + 1}.`, index % 2 ? 'assistant' : 'user'),
  );
