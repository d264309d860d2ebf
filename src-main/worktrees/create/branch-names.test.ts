import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { freeName, slugOf } from './branch-names';

test.for([
  ['Fix the login form', 'fix-the-login-form'],
  ['Don’t crash when the cart is empty, please', 'dont-crash-when-the-cart-is'],
  ['Überprüfe die Größe'.normalize('NFD'), 'überprüfe-die-größe'],
  ['修复登录页面的错误', '修复登录页面的错误'],
  ['लॉगिन ठीक करें', 'लॉगिन-ठीक-करें'],
  ['أصلح تسجيل الدخول', 'أصلح-تسجيل-الدخول'],
  ['../..@{-1} --force ~^:?*[\\ x.lock', '1-force-x-lock'],
  ['🎉🎉', 'session'],
  ['𠀀'.repeat(300), '𠀀'.repeat(40)],
])('%s gives a name that git takes', ([text, slug]) => {
  expect(slugOf(text)).toBe(slug);
  execFileSync('git', ['check-ref-format', `refs/heads/holdfast/${slug}`]);
});

test.for([
  [[], 'holdfast/fix'],
  [['holdfast/fixed', 'fix'], 'holdfast/fix'],
  [['holdfast/fix', 'holdfast/fix-2'], 'holdfast/fix-3'],
  [['Holdfast/FIX'], 'holdfast/fix-2'],
  [['holdfast/fix/more'], 'holdfast/fix-2'],
  [['holdfast', 'holdfast-fix'], 'holdfast-fix-2'],
])('beside %j, the name is %s', ([taken, name]) => {
  expect(freeName('holdfast/fix', taken)).toBe(name);
});
