import { linesOf, type Comment } from '#contract/review';
import { fenced } from '../base/fenced';

/** Review comments as an agent reads them. One that has no words yet is left out. */
export function textOfComments(comments: readonly Comment[]): string {
  const written = comments.filter(({ text }) => text.trim() !== '');
  const entries = written.map((comment) => {
    const { path, code, text, isOutdated } = comment;
    const place = `${path}, ${linesOf(comment)}${isOutdated ? ' (this code has changed since)' : ''}`;
    return `## ${place}\n\n${fenced(code.join('\n'))}\n\n${text.trim()}`;
  });
  return ['The user’s comments on the code, each under the lines it is about.', ...entries].join(
    '\n\n',
  );
}
