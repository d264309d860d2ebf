import { Refused } from '#contract/reply';
import { sha256 } from '../base/sha256';

const capacity = 200;

/**
 * Answers a retried request with its first result, so that a window never conflicts with itself. The cache
 * can live in memory, because no window outlives the main process.
 */
export class RecentRequests {
  readonly #answers = new Map<string, { digest: string; answer: unknown }>();

  once<Answer>(request: { readonly requestId: string }, perform: () => Answer): Answer {
    const digest = sha256(JSON.stringify(request));
    const earlier = this.#answers.get(request.requestId);
    if (earlier) {
      if (earlier.digest !== digest) throw reusedRequestId();
      return earlier.answer as Answer;
    }

    const answer = perform();
    this.#answers.set(request.requestId, { digest, answer });
    const [oldest] = this.#answers.keys();
    if (oldest && this.#answers.size > capacity) this.#answers.delete(oldest);
    return answer;
  }
}

export function reusedRequestId(): Refused {
  return new Refused('invalid', 'That request was already made with other content.');
}
