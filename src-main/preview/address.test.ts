import { expect, test } from 'vitest';
import { parseAddress, withoutSecrets } from './address';
import { PageErrors } from './page-errors';

test.each([
  ['3000', 'http://localhost:3000/'],
  [':5173/cart?a=1', 'http://localhost:5173/cart?a=1'],
  [' localhost:3000/a b\n', 'http://localhost:3000/a%20b'],
  ['shop.localhost', 'http://shop.localhost/'],
  ['[::1]:8080', 'http://[::1]:8080/'],
  ['http://0.0.0.0:8000/', 'http://localhost:8000/'],
  ['devbox:3000', 'http://devbox:3000/'],
  ['example.com/docs', 'https://example.com/docs'],
  ['HTTPS://localhost:8443', 'https://localhost:8443/'],
  ['/orders', 'http://localhost:4100/orders'],
])('%j opens %s', (typed, address) => {
  expect(parseAddress(typed, 'http://localhost:4100/cart')).toBe(address);
});

test.each([
  ['file:///etc/passwd', 'only http and https'],
  ['javascript:alert(1)', 'only http and https'],
  ['holdfast://app/index.html', 'only http and https'],
  ['', 'not an address'],
  ['99999', 'not an address'],
  ['/orders', 'not an address'],
])('%j is refused', (typed, message) => {
  expect(() => parseAddress(typed, null)).toThrow(message);
});

test.each([
  ['http://ada:pw@localhost:1/a?token=x', 'http://localhost:1/a'],
  ['http://localhost:1/#access_token=x', 'http://localhost:1/'],
  ['http://localhost:1/#/cart?token=x', 'http://localhost:1/#/cart'],
  ['data:text/plain,secret', 'data:'],
])('an agent is told of %s as %s', (address, told) => {
  expect(withoutSecrets(address)).toBe(told);
});

test('errors are counted, but only the first 200 different ones are kept, each cut short', () => {
  const errors = new PageErrors((url) => url);
  const log = (text) => errors.add({ kind: 'console', text, url: 'http://localhost:1/a.js?t=9' });
  log(`at buy (http://localhost:1/buy.js?key=k:4:2)${'x'.repeat(100_000)}`);
  for (let number = 0; number < 1000; number++) log(`fault ${number}`);
  log('fault 0');

  const report = errors.report('http://localhost:1/');
  expect(report).toMatch(/^1,002 errors on/);
  expect(report).toContain('at buy (http://localhost:1/buy.js:4:2)');
  expect(report).toContain('fault 0\n```\n(2 times)');
  expect(report).toMatch(/fault 198\n```\n\nLeft out: 801 later errors.$/);
  expect(report.length).toBeLessThan(16_000);
});

test('the token of a WebSocket that failed is left out', () => {
  const errors = new PageErrors((url) => url);
  const failure = (address) => `WebSocket connection to '${address}' failed`;
  errors.add({ kind: 'console', text: failure('ws://localhost:1/?token=x'), url: '' });
  expect(errors.report('http://localhost:1/')).toContain(failure('ws://localhost:1/'));
});
