// An ACP agent that does what a test tells it to, rude things included. It speaks the wire format
// itself, because the SDK would keep it polite. Its folder holds `plan.json`, its log and its gates.
import { execSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';

const folder = process.argv[2];
const plan = () => JSON.parse(readFileSync(path.join(folder, 'plan.json'), 'utf8'));
const log = (event, details) =>
  appendFileSync(
    path.join(folder, 'log.jsonl'),
    `${JSON.stringify({ event, pid: process.pid, ...details })}\n`,
  );
const send = (message) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const now = () => performance.timeOrigin + performance.now();
const fail = (code, message, data) => Object.assign(new Error(message), { code, data });

const answers = new Map();
const subagentCancels = new Map();
const options = { model: 'small', mode: 'build', thought_level: 'low' };
const choices = {
  model: ['small', 'large'],
  mode: ['build', 'plan'],
  thought_level: ['low', 'high'],
};
let sessionId;
let sessionCwd = process.cwd();
let turn;
let wakeUp;
let isSignedIn = false;
let isFast = false;
/** Whether its session was opened with rules that make it ask in spite of its own allow rules. */
let isOverruled = false;

// With `permissionModes` it has Claude Code's modes. Like Claude Code it then does not ask in `auto`,
// nor about edits in `acceptEdits`, nor with `allowRules` about commands.
if (plan().permissionModes) {
  choices.mode = ['default', 'acceptEdits', 'plan', 'auto'];
  options.mode = plan().permissionModes.startsIn ?? 'default';
}
const decidesAlone = ({ kind }) =>
  options.mode === 'auto' ||
  (kind === 'edit' ? options.mode === 'acceptEdits' : plan().allowRules && !isOverruled);
const noteRules = ({ _meta }) =>
  (isOverruled = !!_meta?.claudeCode?.options?.settings?.permissions?.ask?.includes('Bash'));

const update = (body, about = sessionId) =>
  send({ method: 'session/update', params: { sessionId: about, update: body } });
const say = (text) =>
  update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

/** With `reportsState` in its plan, it says what it is doing as Claude Code does. */
const claudeMessage = (message) =>
  plan().reportsState && send({ method: '_claude/sdkMessage', params: { sessionId, message } });
const reportState = (state) =>
  claudeMessage({ type: 'system', subtype: 'session_state_changed', state });

async function until(condition) {
  while (!condition()) await delay(5);
}
const isOpen = (name) => existsSync(path.join(folder, `gate-${name}`));
const gate = (name) => until(() => isOpen(name));

async function request(method, params) {
  const id = randomUUID();
  send({ id, method, params: { sessionId, ...params } });
  const { result, error } = await new Promise((resolve) => answers.set(id, resolve));
  log('answer', { result, error });
  return result;
}

function state() {
  const named = (key) => (value) => ({ [key]: value, name: value });
  if (plan().olderOptions) {
    return {
      modes: { currentModeId: options.mode, availableModes: choices.mode.map(named('id')) },
      models: {
        currentModelId: options.model,
        availableModels: choices.model.map(named('modelId')),
      },
    };
  }
  const configOptions = Object.entries(options).map(([id, currentValue]) => ({
    id,
    name: id,
    category: id,
    type: 'select',
    currentValue,
    options: choices[id].map(named('value')),
  }));
  const fast = { id: 'fast', name: 'Fast', type: 'boolean', currentValue: isFast };
  return { configOptions: [...configOptions, fast] };
}

/**
 * Takes a tool call through the stages that real agents report. `work` returns whether it succeeded.
 * The log records when the call was announced, when it began to run, and when it ended.
 */
async function callTool(details, wouldAsk, work) {
  const asks = wouldAsk && !decidesAlone(details);
  const toolCall = { toolCallId: randomUUID(), ...details };
  const { toolCallId, title, locations } = toolCall;
  const logStage = (event) =>
    log(event, { toolCallId, title, cwd: sessionCwd, file: locations?.[0].path, at: now() });
  const report = (status) => update({ sessionUpdate: 'tool_call_update', toolCallId, status });

  logStage('call-announced');
  update({ sessionUpdate: 'tool_call', ...toolCall, status: 'pending' });
  const answer = asks ? await steps.permission(toolCall, {}) : undefined;
  if (asks && !answer?.outcome?.optionId?.startsWith('allow')) {
    report('failed');
  } else {
    logStage('call-began');
    report('in_progress');
    report((await work()) ? 'completed' : 'failed');
  }
  logStage('call-ended');
}

/** Replaces a file in one step. The file keeps its mode, and a link to it stays a link. */
function writeAtomically(file, text) {
  const exists = existsSync(file);
  const target = exists ? realpathSync(file) : file;
  const temporary = path.join(path.dirname(target), `.scripted-${randomUUID()}.tmp`);
  mkdirSync(path.dirname(target), { recursive: true });
  writeFileSync(temporary, text);
  if (exists) chmodSync(temporary, statSync(target).mode);
  renameSync(temporary, target);
}

const steps = {
  say,
  /** A request whose `answers` are each a label, a kind, and the mode that the answer silently puts it in. */
  async choice(toolCall, { answers: offered }) {
    const { outcome } = await request('session/request_permission', {
      toolCall: { toolCallId: randomUUID(), title: 'Asked', ...toolCall },
      options: offered.map(([name, kind]) => ({ optionId: name, name, kind })),
    });
    const mode = offered.find(([name]) => name === outcome.optionId)?.[2];
    if (mode && toolCall.kind === 'switch_mode') steps.moveTo(mode);
    else if (mode) options.mode = mode;
  },
  update: (body, { about }) => update(body, about),
  gate,
  pause: (ms) => delay(ms),
  raw: (line) => process.stdout.write(`${line}\n`),
  request: (method, { params }) => request(method, params),
  permission: (toolCall, { kinds = ['allow_once', 'allow_always', 'reject_once'] }) =>
    request('session/request_permission', {
      toolCall: { toolCallId: 'asked', title: 'Asked', ...toolCall },
      options: kinds.map((kind) => ({ optionId: kind, name: kind.replace('_', ' '), kind })),
    }),
  /** Like a real agent's tool, it gets a process session of its own. A `plain` one shares the agent's. */
  run(command, { plain = false }) {
    const [program, ...args] = Array.isArray(command) ? command : ['sh', '-c', command];
    const child = spawn(program, args, { detached: !plain, stdio: 'ignore' });
    child.unref();
    log('run', { child: child.pid });
  },
  /** A command that it reports, and waits for. */
  work(command) {
    execSync(command);
    const call = { toolCallId: randomUUID(), title: command, kind: 'execute', status: 'completed' };
    update({ sessionUpdate: 'tool_call', ...call });
  },
  /** An execute call. With `until`, the call stays in progress after the command, until that gate opens. */
  command(command, { asks = false, until: lastGate }) {
    return callTool({ title: command, kind: 'execute', rawInput: { command } }, asks, async () => {
      const child = spawn('sh', ['-c', command], { cwd: sessionCwd, stdio: 'ignore' });
      const [code] = await once(child, 'exit');
      if (lastGate) await gate(lastGate);
      return code === 0;
    });
  },
  /**
   * An edit call that replaces the first `from` with `to`, or writes the whole file if `from` is null.
   * Like Claude Code, it reports a diff of only that fragment.
   */
  edit(name, { from, to, asks = false, reports = true }) {
    const file = path.resolve(sessionCwd, name);
    const content = reports ? [{ type: 'diff', path: file, oldText: from, newText: to }] : [];
    const details = { title: `Edit ${name}`, kind: 'edit', locations: [{ path: file }], content };
    return callTool(details, asks, () => {
      if (from === null) return (writeAtomically(file, to), true);
      const text = existsSync(file) ? readFileSync(file, 'utf8') : null;
      if (!text?.includes(from)) return false;
      writeAtomically(
        file,
        text.replace(from, () => to),
      );
      return true;
    });
  },
  /** Like Claude Code's, it goes on through its parent's cancel, and loses the first of its own. */
  subagent(id, { after, until: lastGate, hidesStart }) {
    const report = (state) =>
      update({ sessionUpdate: 'subagent_update', sessionId: id, title: id, state: { state } });
    void (after ? gate(after) : Promise.resolve()).then(async () => {
      subagentCancels.set(id, 0);
      const offer = {
        sessionUpdate: 'subagent_update',
        sessionId: id,
        capabilities: { cancel: {} },
      };
      if (!hidesStart) report('running');
      update(offer);
      await until(() => subagentCancels.get(id) > 1 || isOpen(lastGate));
      log('subagent-stopped', { id });
      report('idle');
    });
  },
  async stream(text, { everyMs = 10, until: lastGate }) {
    let chunks = 0;
    for (const mine = turn; !mine.cancelled && !isOpen(lastGate); await delay(everyMs)) {
      say(text);
      chunks++;
    }
    log('streamed', { chunks });
  },
  /** As fast as it is read. It logs each megabyte. */
  async flood(text, { as = 'words' }) {
    const write = {
      words: () => say(text),
      tools: () =>
        update({
          sessionUpdate: 'tool_call',
          toolCallId: randomUUID(),
          title: 'Tool',
          status: 'completed',
          rawOutput: text,
        }),
      line: () => process.stdout.write(text),
    }[as];
    let unlogged = 0;
    for (const mine = turn; !mine.cancelled; await new Promise(setImmediate)) {
      if (!write()) await new Promise((resolve) => process.stdout.once('drain', resolve));
      for (unlogged += text.length; unlogged >= 2 ** 20; unlogged -= 2 ** 20) log('megabyte');
    }
  },
  /** As Qwen Code does between tools. */
  async drain() {
    const { items } = await request('craft/drainMidTurnQueue');
    for (const { content } of items) log('steered', { text: content[0].text, prompt: content });
  },
  /** As an agent does when its plan is approved. */
  moveTo(mode) {
    options.mode = mode;
    update({ sessionUpdate: 'current_mode_update', currentModeId: mode });
  },
  untilCancelled: () => until(() => turn.cancelled),
  claudeMessage,
  /** Starts these steps by itself once the gate `after` opens. A cancel ends them between two steps. */
  wake(script, { after, onlyIfIdle = false }) {
    void gate(after).then(() => {
      if (onlyIfIdle && !turn.isOver) return;
      const mine = (turn = { cancelled: false, cancels: 0 });
      wakeUp = (async () => {
        log('woke');
        reportState('running');
        for (const step of script) if (!mine.cancelled) await perform([step]);
        mine.isOver = true;
        if (turn === mine) reportState('idle');
        log('wake-over');
      })();
    });
  },
  error(message, { code = -32603, data }) {
    throw fail(code, message, data);
  },
  exit(code, { stderr = '' }) {
    process.stderr.write(stderr, () => process.exit(code));
    return new Promise(() => undefined);
  },
  /** Steps for after the prompt has been answered. */
  later: (script) => void setImmediate(perform, script),
};

async function perform(script) {
  for (const step of script) {
    const [name] = Object.keys(step);
    await steps[name](step[name], step);
  }
}

/** A text with no script of its own gets one of `otherwise`, always the same, or else an echo. */
function scriptFor(text) {
  const { scripts, otherwise = [[{ say: `echo: ${text.slice(0, 200)}` }]] } = plan();
  return scripts?.[text] ?? otherwise[(text.codePointAt(0) ?? 0) % otherwise.length];
}

function reopen(params) {
  if (plan().forgetful) throw fail(-32002, 'No such session');
  if (plan().reopenError) throw fail(-32603, plan().reopenError);
  sessionId = params.sessionId;
  noteRules(params);
  sessionCwd = params.cwd;
  return state();
}

const methods = {
  async initialize() {
    const { start = [], continuity = 'resume', images = true, signIn } = plan();
    await perform(start);
    if (plan().startMs) await delay(plan().startMs);
    const agentCapabilities = {
      loadSession: continuity === 'load',
      sessionCapabilities: {
        ...(continuity === 'resume' && { resume: {} }),
        ...(plan().sessions && { list: {} }),
      },
      promptCapabilities: { image: images },
    };
    return {
      protocolVersion: 1,
      agentCapabilities,
      authMethods: signIn ?? [],
      ...(plan().steering === 'push' && { _meta: { steering: { supported: true } } }),
      ...(plan().steering === 'pull' && { agentInfo: { name: 'qwen-code', version: '0' } }),
      ...(plan().name && { agentInfo: { name: plan().name, version: '0' } }),
    };
  },
  authenticate: () => ((isSignedIn = true), {}),
  'session/new'({ cwd, _meta }) {
    noteRules({ _meta });
    if (plan().signIn && !isSignedIn) throw fail(-32000, 'Sign in first');
    sessionId = randomUUID();
    sessionCwd = cwd;
    const own = existsSync('commands') ? [readFileSync('commands', 'utf8')] : [];
    const availableCommands = ['review', 'init', ...own].map((name) => ({
      name,
      description: `Run ${name}`,
    }));
    setImmediate(update, { sessionUpdate: 'available_commands_update', availableCommands });
    return { sessionId, ...state() };
  },
  'session/list': () => ({ sessions: plan().sessions }),
  'session/resume': reopen,
  'session/load'(params) {
    const result = reopen(params);
    update({
      sessionUpdate: 'user_message_chunk',
      content: { type: 'text', text: 'replayed question' },
    });
    say('replayed answer');
    return result;
  },
  'session/set_config_option'({ configId, value }) {
    if (plan().refusesOptions) throw fail(-32603, 'Not now');
    if (configId === 'fast') isFast = value;
    else options[configId] = value;
    // Claude Code echoes a change before it answers.
    if (configId === 'mode') steps.moveTo(value);
    return state();
  },
  /** It decides at the gate `steerDecided`, and answers at `steerAnswered`, if the plan has `steerGates`. */
  async '_session/steering'({ prompt, _meta }) {
    if (plan().steerGates) await gate('steerDecided');
    const startsTurn = _meta?.steering?.idleBehavior !== 'promptRequired';
    const whenIdle = startsTurn ? 'startedNewTurn' : 'promptRequired';
    const outcome = turn.isOver || turn.cancelled ? whenIdle : 'injected';
    if (outcome !== 'promptRequired') {
      log('steered', { text: prompt[0].text, prompt, sessionId, outcome });
    }
    if (plan().steerGates) await gate('steerAnswered');
    return { outcome };
  },
  'session/set_mode': ({ modeId }) => ((options.mode = modeId), {}),
  'session/set_model': ({ modelId }) => ((options.model = modelId), {}),

  async 'session/prompt'({ prompt }) {
    const text = prompt.find((block) => !block.text?.startsWith('<context>'))?.text ?? '';
    const mine = (turn = { cancelled: false, cancels: 0 });
    log('prompt', { text, prompt, sessionId, options, isFast, cwd: process.cwd(), at: now() });
    reportState('running');
    // Like Claude Code, it finishes its own work first, and reports idle only after its answer.
    await wakeUp;
    await perform(scriptFor(text)).finally(() => {
      mine.isOver = true;
      setImmediate(() => turn === mine && reportState('idle'));
    });
    log('prompt-over');
    if (mine.cancelled && plan().cancel === 'error') throw fail(-32603, 'Aborted');
    return {
      stopReason: mine.cancelled && plan().cancel !== 'end_turn' ? 'cancelled' : 'end_turn',
    };
  },
  'session/cancel'({ sessionId: id }) {
    if (subagentCancels.has(id)) return void subagentCancels.set(id, subagentCancels.get(id) + 1);
    const toLose = { ignore: Infinity, 'lose-first': 1 }[plan().cancel] ?? 0;
    if (turn && ++turn.cancels > toLose) turn.cancelled = true;
  },
};

log('start', { args: process.argv.slice(3) });
process.stdout.on('error', () => undefined);
process.on('SIGTERM', () => (plan().onTerm ? perform(plan().onTerm) : process.exit(0)));
if (plan().lingers) setInterval(() => undefined, 1000);

createInterface({ input: process.stdin })
  .on('close', () => plan().lingers || process.exit(0))
  .on('line', async (line) => {
    const message = JSON.parse(line);
    const { id, method, params } = message;
    if (!method) return answers.has(id) ? answers.get(id)(message) : log('stray', { message });
    if (method !== 'session/prompt') log(method, { params });
    try {
      const result = await methods[method](params);
      if (id !== undefined) send({ id, result });
    } catch (error) {
      send({ id, error: { code: error.code ?? -32603, message: error.message, data: error.data } });
    }
  });
