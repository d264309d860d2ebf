// Reads a request to the model, in the dialect of any of the three agents.
import type { Task } from './plan';

export interface Conversation {
  /** Null if the request holds none of the night's messages. */
  readonly name: string | null;
  /** False for a side request, such as for a title, which quotes the messages but offers no tools. */
  readonly isWork: boolean;
  /** Every task in the conversation, in order, repeats included. */
  readonly tasks: readonly Task[];
  /** How many tool results follow the last task. */
  readonly results: number;
  /** Whether Holdfast has asked the agent to resume the last task. */
  readonly isResumed: boolean;
}

const cues =
  /Plant the (?<name>\w+), (?<step>step-\d)|(?<fix>The project’s check fails)|(?<wake><task-notification>)|The last turn was cut short/g;

/** The user's texts in order, with null in the place of each tool result. */
function* entriesOf({ messages, input }) {
  for (const { type, role, content } of messages ?? input ?? []) {
    if (role === 'tool' || type === 'function_call_output') yield null;
    if (role !== 'user') continue;
    for (const block of Array.isArray(content) ? content : [{ text: content }]) {
      yield block.type === 'tool_result' ? null : (block.text ?? '');
    }
  }
}

export function readConversation(request): Conversation {
  const tasks: Task[] = [];
  const counts = { fix: 0, wake: 0 };
  let name = null;
  let results = 0;
  let isResumed = false;
  for (const text of entriesOf(request)) {
    if (text === null) results++;
    for (const { groups } of text?.matchAll(cues) ?? []) {
      const kind = groups.fix ? 'fix' : groups.wake && 'wake';
      const task = kind ? `${kind}-${++counts[kind]}` : groups.step;
      name ??= groups.name ?? null;
      isResumed = !task;
      if (!task) continue;
      tasks.push(task);
      results = 0;
    }
  }
  return { name, isWork: request.tools?.length > 0, tasks, results, isResumed };
}
