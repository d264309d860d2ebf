import { randomUUID } from 'node:crypto';
import { limits } from '#contract/limits';
import type { PermissionMode, ResolvedProfile } from '#contract/profile';
import {
  optionOfKind,
  type Answer,
  type PermissionAsk,
  type PermissionOption,
  chosenOption,
} from '#contract/session';
import { emptyToolCall, type ToolCall } from '#contract/transcript';
import type { Durability } from '../../database/database';
import type { HostFolder } from '../../hosts/host';
import type { PermissionRequest, Update } from '../../runtimes/runtime';
import type { TurnKey } from '../../sessions/turns';
import { toolKey } from '../../transcript/projection';
import type { Asks } from '../turn/asks';
import type { TurnParts } from '../turn/turn-request';
import type { TurnWatch } from '../turn/turn-watch';
import { placeEdits } from './place-edits';
import { reachOf, verdictFor, type Reach } from './policy';

interface AskingTurn extends TurnKey {
  readonly profile: ResolvedProfile;
  readonly asks: Asks;
  readonly stopped: AbortSignal;
  readonly watch: TurnWatch;
  /** Changes the session's permission mode, when the user picks an answer such as "allow all edits". */
  setMode(mode: PermissionMode): void;
  /** Commits an update to a tool call now, without waiting for the next batch of output. */
  note(update: Extract<Update, { patch: Partial<ToolCall> }>, durability: Durability): void;
}

interface Decision extends Pick<ToolCall, 'decision' | 'permission'> {
  readonly option: PermissionOption | undefined;
}

const guardedNote =
  'This file can run programs or give an agent more access, so changing it needs your approval.';

/** Decides a turn's permission requests, each by the mode that is in force at that moment. */
export class TurnPermissions {
  readonly #reconsiderers = new Set<() => void>();

  constructor(
    private readonly parts: TurnParts,
    private readonly turn: AskingTurn,
  ) {}

  get mode(): PermissionMode {
    const { sessionId, profile } = this.turn;
    return this.parts.catalog.find(sessionId)?.permissionMode ?? profile.permissionMode;
  }

  /** Answers each waiting permission card that the current mode can decide without the user. */
  reconsider(): void {
    for (const reconsider of [...this.#reconsiderers]) reconsider();
  }

  async decide(
    request: PermissionRequest,
    folder: HostFolder,
    withdrawn?: AbortSignal,
  ): Promise<Answer | null> {
    const { turn } = this;
    const { toolId, patch } = request;
    turn.note({ type: 'tool', toolId, opens: true, patch }, 'written');
    turn.watch.noteAsking(toolId, patch);
    const known = this.parts.journal.item(turn.sessionId, toolKey(turn.id, toolId))?.body;
    const tool = await withPlan(
      { ...(known?.type === 'tool' ? known : emptyToolCall), ...patch },
      folder,
    );
    // Under Allow all, skip `reachOf`: it runs git, and its result would not change the answer.
    const isFree = this.mode === 'allow' && !!this.#byMode(request, tool, 'outside');
    const reach = isFree ? 'outside' : await reachOf(tool, folder);

    const rule = (): Decision | null => this.#byMode(request, tool, reach);
    const ruled = rule();
    const { option, ...settled } =
      ruled ?? (await this.#byUser(request, tool, folder, reach, rule, withdrawn));
    const isAllowed = settled.permission === 'granted' && !turn.stopped.aborted;
    await turn.watch.noteAnswer(toolId, { isAllowed, isByUser: !ruled });
    if (turn.stopped.aborted) {
      turn.note({ type: 'tool', toolId, patch: unanswered }, 'written');
      return null;
    }
    // The user's answer is synced to disk, so that after a crash an allowed call is never shown as not run.
    turn.note({ type: 'tool', toolId, patch: settled }, ruled ? 'written' : 'synced');
    return option ? { kind: 'option', optionId: option.id } : null;
  }

  /** Decides by the permission mode, never with an "always" option. Null if the user must decide. */
  #byMode(request: PermissionRequest, { kind }: ToolCall, reach: Reach): Decision | null {
    const { grant, asksToLookOutside = false } = request;
    const isGranted = !!grant && this.parts.choices.isGranted(this.turn.sessionId, grant);
    const verdict = verdictFor(this.mode, { kind, reach, isGranted, asksToLookOutside });
    if (verdict === 'reject') {
      const option = optionOfKind(request, 'reject_once');
      return { option, decision: 'Rejected: read-only', permission: 'rejected' };
    }
    const option = verdict === 'allow' && optionOfKind(request, 'allow_once');
    return option ? { option, decision: null, permission: 'granted' } : null;
  }

  async #byUser(
    { toolId, options, grant, deletesNewline = false }: PermissionRequest,
    tool: ToolCall,
    folder: HostFolder,
    reach: Reach,
    rule: () => Decision | null,
    withdrawn?: AbortSignal,
  ): Promise<Decision> {
    const { turn } = this;
    turn.note(
      { type: 'tool', toolId, patch: { permission: 'waiting', plan: tool.plan } },
      'written',
    );

    const overtaken = new AbortController();
    const byMode: { decision?: Decision | null } = {};
    const reconsider = (): void => {
      byMode.decision ??= rule();
      if (byMode.decision) overtaken.abort();
    };
    this.#reconsiderers.add(reconsider);
    const note = grant
      ? grantNote(tool)
      : reach === 'guarded' && tool.kind !== 'switch_mode'
        ? guardedNote
        : undefined;
    const answer = await this.#ask(
      { kind: 'permission', tool, options, note },
      deletesNewline,
      folder,
      AbortSignal.any([overtaken.signal, ...(withdrawn ? [withdrawn] : [])]),
    );
    this.#reconsiderers.delete(reconsider);

    const option = chosenOption({ options }, answer);
    if (!option) return byMode.decision ?? { option, ...unanswered };
    if (grant && option.kind === 'allow_always') this.parts.choices.grant(turn.sessionId, grant);
    if (option.sets) turn.setMode(option.sets);
    const permission = option.kind.startsWith('allow') ? 'granted' : 'rejected';
    return { option, decision: option.name, permission };
  }

  /** Shows the card at once, and adds an edit's place in its file later, so that nothing waits for the read. */
  async #ask(
    card: PermissionAsk,
    deletesNewline: boolean,
    folder: HostFolder,
    withdrawn: AbortSignal,
  ): Promise<Answer | null> {
    const { asks } = this.turn;
    const askId = randomUUID();
    const answering = asks.ask(card, withdrawn, askId);
    if (card.tool.diffs.length === 0) return answering;

    const answered = new AbortController();
    placeEdits(card.tool, deletesNewline, folder, answered.signal)
      .then(({ diffs, notes }) => {
        const note = [card.note, ...notes].filter(Boolean).join(' ') || undefined;
        asks.revise(askId, { ...card, tool: { ...card.tool, diffs }, note });
      })
      .catch((error: unknown) => this.parts.log('Could not find an edit in its file', error));
    return answering.finally(() => answered.abort());
  }
}

const unanswered = { decision: 'Not answered', permission: 'waiting' } as const;

function grantNote({ kind }: ToolCall): string {
  return `“Always” covers ${kind === 'execute' ? 'exactly this command' : 'this tool, with any arguments'}. Revoke it under Permissions.`;
}

/** Reads a plan that the agent passed as a file path, so that the user sees the plan before approving it. */
async function withPlan(tool: ToolCall, { host }: HostFolder): Promise<ToolCall> {
  const [file] = tool.paths;
  if (tool.kind !== 'switch_mode' || tool.plan || !file) return tool;
  // If the file cannot be read, the card shows its path instead.
  const bytes = await host.disk.readFile(file, limits.toolOutputBytes).catch(() => null);
  return bytes ? { ...tool, plan: bytes.toString() } : tool;
}
