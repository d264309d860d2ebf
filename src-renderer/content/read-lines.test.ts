import { expect, test } from 'vitest';
import { readLinesOf } from './read-lines';

test.each([
  ['1\tpear\n2\t\tplum\n3\t', ['pear', '\tplum'], 1, ''],
  ['     5→pear\n     6→plum', ['pear', 'plum'], 5, ''],
  ['9\tpear\n[40 lines in all.]', ['pear'], 9, '[40 lines in all.]'],
  ['pear\r\nplum\r\n', ['pear', 'plum'], null, ''],
  ['1\n2\n3\n', ['1', '2', '3'], null, ''],
  ['1\tpear\n7\tplum\n', ['1\tpear', '7\tplum'], null, ''],
])('the read %j', (output, lines, firstNumber, remark) => {
  expect(readLinesOf(output)).toEqual({ lines, firstNumber, remark });
});
