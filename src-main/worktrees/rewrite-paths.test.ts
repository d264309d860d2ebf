import { expect, test } from 'vitest';
import { pathsUnder } from './rewrite-paths';

test.each([
  ['/app', 'Read /app/a and "/app/b"', 'Read @a and "@b"'],
  [
    '/app',
    'src/app/page.tsx, ./app/a, ~/app/a, /app2/a',
    'src/app/page.tsx, ./app/a, ~/app/a, /app2/a',
  ],
  ['/c++ (old)', '/c++ (old)/a /C++ (old)/a', '@a /C++ (old)/a'],
  [String.raw`C:\app`, String.raw`c:/App/a C:\app\b`, '@a @b'],
])('only whole paths under %s are found in “%s”', (folder, text, marked) => {
  expect(text.replaceAll(pathsUnder(folder), '@')).toBe(marked);
});
