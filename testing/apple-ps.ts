import fs from 'node:fs';

/**
 * Linux's ps in the manner of Apple's, as `bin/ps`. With -E it appends the environment, but not that of
 * the `hidden` programs, which stand for Apple's own.
 */
export function applePs(scratch, hidden = ['sleep', 'tail']): string {
  const script = `#!/bin/sh
for argument; do shift; [ "$argument" = -E ] && argument=e; set -- "$@" "$argument"; done
/usr/bin/ps "$@" | /usr/bin/sed -E 's/(:[0-9]{2} [0-9]{4} +(${hidden.join('|')})( [^ =]+)*) [A-Za-z_]+=.*/\\1/'`;
  const file = scratch.write(
    'bin/ps',
    process.platform === 'darwin' ? '#!/bin/sh\nexec /bin/ps "$@"' : script,
  );
  fs.chmodSync(file, 0o700);
  return file;
}
