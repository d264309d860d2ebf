import type * as acp from '@agentclientprotocol/sdk';
import type { Task, ToolStatus } from '#contract/transcript';
import type { Quirks } from '../../agents/known-agent';
import type { Update } from '../runtime';
import { field, stringsAt } from './loose-json';
import { streamedOutput, textOf, toolPatch } from './tool-calls';

const taskStatuses = new Map<string, ToolStatus>(
  Object.entries({
    in_progress: 'in_progress',
    running: 'in_progress',
    requires_action: 'in_progress',
    completed: 'completed',
    idle: 'completed',
    failed: 'failed',
    cancelled: 'failed',
  } as const),
);

/** Converts an ACP update to transcript updates, or to none if the transcript does not show its kind. */
export function translate(update: acp.SessionUpdate, quirks: Quirks): Update[] {
  switch (update.sessionUpdate) {
    case 'agent_message_chunk':
    case 'agent_thought_chunk': {
      const { content, messageId } = update;
      if (content.type === 'image') {
        return [{ type: 'image', mimeType: content.mimeType, data: content.data }];
      }
      const type = update.sessionUpdate === 'agent_message_chunk' ? 'assistant' : 'thought';
      const text = textOf(content);
      return text ? [{ type, text, messageId: messageId ?? undefined }] : [];
    }
    case 'tool_call':
    case 'tool_call_update': {
      const toolId = update.toolCallId;
      const opens = update.sessionUpdate === 'tool_call';
      const call = { type: 'tool', toolId, opens, patch: toolPatch(update, quirks) } as const;
      const text = streamedOutput(update);
      if (!text || call.patch.output) return [call];
      if (quirks.resendsOutput && field(update._meta, 'terminal_output')) {
        return [{ ...call, patch: { ...call.patch, output: text } }];
      }
      const output = { type: 'tool-output', toolId, text } as const;
      return opens ? [call, output] : [output, call];
    }
    case 'plan':
      return [{ type: 'plan', planId: '', steps: steps(update.entries) }];
    case 'plan_update': {
      const { plan } = update;
      if (plan.type === 'items') {
        return [{ type: 'plan', planId: plan.planId, steps: steps(plan.entries) }];
      }
      return [task(plan.planId, { kind: 'plan', status: 'completed', text: plan.content })];
    }
    case 'plan_removed':
      return [{ type: 'plan', planId: update.planId, steps: [] }];
    case 'notice': {
      const severity = (['warning', 'error'] as const).find((one) => one === update.severity);
      const text = [update.title, update.description].filter(Boolean).join('\n');
      return [{ type: 'notice', severity: severity ?? 'info', text }];
    }
    case 'compaction_update': {
      const text = update.error ?? update.summary?.map(textOf).join('');
      const status = taskStatuses.get(update.status);
      return [task(update.compactionId, { kind: 'compaction', status, text })];
    }
    case 'compaction_summary_chunk':
      return [task(update.compactionId, { kind: 'compaction' }, textOf(update.content))];
    case 'subagent_update': {
      const title = update.title ?? update.description ?? undefined;
      const status = update.state ? taskStatuses.get(update.state.state) : undefined;
      return [task(update.sessionId, { kind: 'subagent', title, status })];
    }
    case 'session_message': {
      const text = update.content?.map(textOf).join('');
      return [task(update.messageId, { kind: 'message', status: 'completed', text })];
    }
    case 'session_message_chunk': {
      const patch = { kind: 'message', status: 'completed' } as const;
      return [task(update.messageId, patch, textOf(update.content))];
    }
    default:
      return [];
  }
}

/** A subagent's reply goes under the subagent's row. Its tool calls appear in the transcript as usual. */
export function translateSubagent(
  subagentId: string,
  update: acp.SessionUpdate,
  quirks: Quirks,
): Update[] {
  return translate(update, quirks).flatMap((translated): Update[] => {
    if (translated.type === 'assistant') {
      return [task(subagentId, { kind: 'subagent' }, translated.text)];
    }
    return translated.type === 'thought' || translated.type === 'plan' ? [] : [translated];
  });
}

/** The greeting that pi-acp 0.0.34 includes with a new session, and then repeats as if it were a reply. */
export function bannerOf({ _meta }: acp.NewSessionResponse): string | undefined {
  return stringsAt(field(_meta, 'piAcp'), ['startupInfo'])[0];
}

/** Parses a mode change that was sent as reply text. See the quirk `announcesModeInReply`. */
export function modeAnnouncedIn(text: string): string | undefined {
  return /^\[MODE_UPDATE\] (\w+)$/.exec(text)?.[1];
}

function task(taskId: string, fields: Partial<Task>, append?: string): Update {
  const defined = Object.entries(fields).filter(([, value]) => value !== undefined);
  return { type: 'task', taskId, patch: Object.fromEntries(defined), append };
}

function steps(entries: readonly acp.PlanEntry[]) {
  return entries.map(({ content, status }) => ({ content, status }));
}
