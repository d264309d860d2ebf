import { expect, test } from 'vitest';
import { formatSshLocation, parseSshLocation } from './ssh-address';

test.each([
  ['ssh://box/', { user: null, host: 'box', port: null }, '/'],
  ['ssh://me@corp@a.b:22/srv', { user: 'me@corp', host: 'a.b', port: 22 }, '/srv'],
  ['ssh://me@[::1]:2222/a@b:c', { user: 'me', host: '::1', port: 2222 }, '/a@b:c'],
  [`ssh://box/a b/'"$x#?%20`, { user: null, host: 'box', port: null }, `/a b/'"$x#?%20`],
])('%s round-trips', (text, address, path) => {
  expect(parseSshLocation(text)).toEqual({ address, path });
  expect(formatSshLocation(address, path)).toBe(text);
});

test('one folder has one form', () => {
  const { address, path } = parseSshLocation('ssh://box:022//a/./b/');
  expect(formatSshLocation(address, path)).toBe('ssh://box:22/a/b');
});

test('other text is no SSH location', () => {
  expect(parseSshLocation('/srv/ssh://box/a')).toBeNull();
});

test.each([
  ['box', 'folder'],
  ...['/a', '-v/a', 'a;b/a', '$(a)/a', 'a b/a', 'a\n/a', '[box]/a'].map((text) => [text, 'host']),
  ...['@box/a', '-v@box/a', '`a`@box/a', 'me:word@box/a'].map((text) => [text, 'user']),
  ...['box:/a', 'box:0/a', 'box:65536/a', 'box:1e3/a'].map((text) => [text, 'port']),
])('%j is refused for its %s', (text, part) => {
  expect(() => parseSshLocation(`ssh://${text}`)).toThrow(new RegExp(`no (valid )?${part}`));
});
