// Marks the answers on a permission card that really choose a permission mode, such as “allow all edits”.
// Picking such an answer changes the Permissions picker, while the agent stays in the mode in which it asks.
import { chosenOption, optionOfKind, type Answer, type PermissionOption } from '#contract/session';
import type { KnownAgent, ModeAnswer } from '../../agents/known-agent';
import type { PermissionRequest } from '../runtime';

export function withModeAnswers(
  request: PermissionRequest,
  known: KnownAgent | null,
): PermissionRequest {
  const options = request.options.map((option) => {
    const sets = modeAnswerFor(request, option, known)?.sets;
    return sets ? { ...option, sets } : option;
  });
  return { ...request, options };
}

/**
 * Replaces an answer that chooses a mode with "allow once". If the agent switched to its own auto-edit mode,
 * it would edit guarded files without asking.
 */
export function answerForAgent(
  request: PermissionRequest,
  answer: Answer | null,
  known: KnownAgent | null,
): Answer | null {
  const chosen = chosenOption(request, answer);
  const meaning = chosen && modeAnswerFor(request, chosen, known);
  const once = meaning && !meaning.isPassedOn && optionOfKind(request, 'allow_once');
  return once ? { kind: 'option', optionId: once.id } : answer;
}

function modeAnswerFor(
  { patch }: PermissionRequest,
  { name }: PermissionOption,
  known: KnownAgent | null,
): ModeAnswer | undefined {
  return known?.modeAnswers?.find(
    ({ label, kinds }) => label.test(name) && (kinds?.some((kind) => kind === patch.kind) ?? true),
  );
}
