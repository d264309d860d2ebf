/** Cuts the middle out of a long text, because a command's output matters most at its start and end. */
export function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.ceil(length / 2);
  return `${text.slice(0, half)}\n[…]\n${text.slice(-half)}`.toWellFormed();
}
