import { linesOf, type Comment } from '#contract/review';
import { fenced } from '../base/fenced';

export function textOfComments(comments: readonly Comment[]): string {
  const written = comments.filter(({ text }) => text.trim() !== '');
  const entries = written.map((comment) => {
    const { path, code, replaced, text, isOutdated } = comment;
    const place = `${path}, ${linesOf(comment)}${isOutdated ? ' (this code has changed since)' : ''}`;
    const earlier = replaced.length > 0 ? ['In place of:', fenced(replaced.join('\n'))] : [];
    return [`## ${place}`, fenced(code.join('\n')), ...earlier, text.trim()].join('\n\n');
  });
  return ['The user’s comments on the code, each under the lines it is about.', ...entries].join(
    '\n\n',
  );
}
