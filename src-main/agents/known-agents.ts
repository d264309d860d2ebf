// The agents that work without any settings. `npm run test:agents` checks these records against the real
// programs.
import type { KnownAgent } from './known-agent';

/** Read-only sessions add `ask` rules for these tools, which outrank Claude Code's `allow` rules. */
const claudeToolsThatWrite = [
  'Bash',
  'PowerShell',
  'Edit',
  'Write',
  'NotebookEdit',
  'WebFetch',
  'mcp__*',
];

const claude: KnownAgent = {
  id: 'claude',
  name: 'Claude Code',
  handshakeNames: [
    '@agentclientprotocol/claude-agent-acp',
    '@zed-industries/claude-agent-acp',
    '@zed-industries/claude-code-acp',
  ],
  command: 'claude-agent-acp',
  args: [],
  packages: ['@agentclientprotocol/claude-agent-acp'],
  adapterFor: 'claude',
  accountVariable: 'CLAUDE_CONFIG_DIR',
  // claude-agent-acp 0.117 checks the sign-in this way after a turn.
  helperCommand: { command: 'auth', args: ['status', '--json'] },
  modes: {
    asking: 'default',
    others: ['plan'],
    own: [
      {
        id: 'own:claude-auto',
        mode: 'auto',
        label: 'Claude’s auto mode',
        hint: 'A model decides, and asks you only about what looks risky',
      },
    ],
    followsMidTurn: true,
    canOverruleRules: true,
  },
  modeAnswers: [
    { label: /^Yes, .*use auto mode$/, sets: 'own:claude-auto', isPassedOn: true },
    { label: /^Yes, clear context.*bypass permissions$/, sets: 'allow', isPassedOn: true },
    { label: /^Yes, clear context.*auto-accept edits$/, sets: 'edits', isPassedOn: true },
    { label: /^Yes, and bypass permissions$/, sets: 'allow' },
    { label: /^Yes, (allow all|auto-accept) edits/, sets: 'edits' },
    { label: /^Yes, manually approve edits$/, sets: 'ask', isPassedOn: true },
  ],
  // Claude Code takes a command only from a prompt's last block. For the commands in the first two entries,
  // claude-agent-acp 0.117 also needs the command to be the first block.
  commandAttachments: [
    [/^(context|usage|extra-usage|heapdump|mcp)$/, 'nowhere'],
    [/^mcp:/, 'path-arguments'],
    [/^(autocompact|compact|config|effort|model|output-style|reload-skills|rename)$/, 'nowhere'],
    [/./, 'before'],
  ],
  sessionMeta: (isReadOnly) => ({
    claudeCode: {
      // These messages report work that no prompt started, retries and failures. See
      // `acp/turns/signals.ts`.
      emitRawSDKMessages: [
        { type: 'system', subtype: 'session_state_changed' },
        { type: 'system', subtype: 'task_notification' },
        { type: 'system', subtype: 'api_retry' },
        { type: 'result' },
      ],
      options: {
        // Otherwise background subagents survive a cancel, and cancelling a subagent makes its parent start a
        // turn that nobody asked for (claude-agent-acp 0.101).
        perTaskStopAffordance: false,
        // Otherwise each turn pays for a prompt suggestion that Holdfast never shows.
        promptSuggestions: false,
        settings: {
          // Otherwise a model approves commands in plan mode, bypassing the Permissions picker.
          useAutoModeDuringPlan: false,
          ...(isReadOnly && { permissions: { ask: claudeToolsThatWrite } }),
        },
      },
    },
  }),
  quirks: {
    forksAtMessage: '0.117.1',
    describesInOutput: '0.101.0',
    resendsOutput: '0.117.1',
    readsSteersAfterTools: '0.117.1',
    repeatsContextReport: '0.117.1',
    deletesNewline: '0.117.1',
  },
};

const codex: KnownAgent = {
  id: 'codex',
  name: 'Codex',
  handshakeNames: ['@agentclientprotocol/codex-acp', 'codex-acp'],
  command: 'codex-acp',
  args: [],
  packages: ['@agentclientprotocol/codex-acp'],
  adapterFor: 'codex',
  accountVariable: 'CODEX_HOME',
  keyVariables: { 'api-key': 'CODEX_API_KEY' },
  modes: {
    asking: 'read-only',
    // In Codex's read-only sandbox, each command that writes would have to fail once before it could run.
    underAllowAll: 'workspace-write',
    others: [],
    own: [
      {
        id: 'own:codex-sandbox',
        mode: 'workspace-write',
        label: 'Codex’s sandbox',
        hint: 'Edits, deletes and runs commands in the folder unasked, and asks beyond it',
      },
      {
        id: 'own:codex-review',
        mode: 'agent',
        label: 'Codex’s auto review',
        hint: 'A model decides, and asks you only about what looks risky',
      },
      {
        id: 'own:codex-full-access',
        mode: 'agent-full-access',
        label: 'Codex’s full access',
        hint: 'No sandbox, and no questions',
        isRisky: true,
      },
    ],
    // Codex's mode configures the sandbox, which stays fixed until the turn ends.
    followsMidTurn: false,
    canOverruleRules: false,
  },
  // codex-acp 2.14 reads only the first block of its own commands. A skill's name starts with `$`, and its
  // prompt is passed on whole.
  commandAttachments: [
    [/^(review|goal)$/, 'path-arguments'],
    [/^[^$]/, 'nowhere'],
  ],
  quirks: {
    forksAtMessage: '2.14.1',
    shortensTitles: '2.13.0',
    pursuesGoals: '2.14.1',
    omitsSubagentStart: '2.14.1',
  },
};

const pi: KnownAgent = {
  id: 'pi',
  name: 'Pi',
  handshakeNames: ['pi-acp'],
  command: 'pi-acp',
  args: [],
  packages: ['pi-acp', '@earendil-works/pi-coding-agent'],
  adapterFor: 'pi',
  modes: null,
  // pi-acp 0.0.34 splits a template's arguments as a shell would, which strips the quotes from a file's text.
  commandAttachments: [
    [/^(compact|autocompact|export|session|name|steering|follow-up|changelog)$/, 'nowhere'],
    [/./, 'path-arguments'],
  ],
  quirks: { ignoresMcp: '0.0.34', repeatsEffortsAsModes: '0.0.34', hidesErrors: '0.0.34' },
};

const opencode: KnownAgent = {
  id: 'opencode',
  name: 'OpenCode',
  handshakeNames: ['OpenCode'],
  command: 'opencode',
  args: ['acp'],
  packages: ['opencode-ai'],
  modes: null,
  // OpenCode 1.19.5 drops a command's images. It joins the text into one line of arguments, and runs any
  // !`command` that it finds there, so a file's text must stay out.
  commandAttachments: [[/./, 'path-arguments']],
  quirks: {},
};

const qwen: KnownAgent = {
  id: 'qwen',
  name: 'Qwen Code',
  handshakeNames: ['qwen-code'],
  command: 'qwen',
  args: ['--acp'],
  packages: ['@qwen-code/qwen-code'],
  modes: {
    asking: 'default',
    others: ['plan'],
    own: [
      {
        id: 'own:qwen-auto',
        mode: 'auto',
        label: 'Qwen’s auto mode',
        hint: 'A model allows what looks safe, and blocks what looks risky',
      },
    ],
    followsMidTurn: true,
    canOverruleRules: false,
  },
  modeAnswers: [
    { label: /^Allow All Edits$|auto-accept edits$/i, sets: 'edits' },
    { label: /manually approve edits$/i, sets: 'ask', isPassedOn: true },
  ],
  // Qwen Code 0.24.4 keeps only the first text block of a command, and its images.
  commandAttachments: [
    [
      /^(auth|clear|compress(-fast)?|config|context|diff|directory|docs|doctor|effort|export|extensions|hooks|language|model|output-style|stats|status|tasks|update)$/,
      'nowhere',
    ],
    [/./, 'arguments'],
  ],
  quirks: { pullsSteers: '0.24.4' },
};

const gemini: KnownAgent = {
  id: 'gemini',
  name: 'Gemini CLI',
  handshakeNames: ['gemini-cli'],
  command: 'gemini',
  args: ['--acp'],
  packages: ['@google/gemini-cli'],
  keyVariables: { 'gemini-api-key': 'GEMINI_API_KEY', 'vertex-ai': 'GOOGLE_API_KEY' },
  modes: {
    asking: 'default',
    others: ['plan'],
    own: [],
    followsMidTurn: true,
    canOverruleRules: false,
  },
  modeAnswers: [{ label: /for this session$/i, kinds: ['edit'], sets: 'edits' }],
  // Over ACP, Gemini CLI 0.72 offers only commands that it answers without its model.
  commandAttachments: [[/./, 'nowhere']],
  quirks: {
    namesPlanInTitle: '0.72.0',
    announcesModeInReply: '0.72.0',
    forgetsUnfinishedTurn: '0.72.0',
  },
};

export const knownAgents = [claude, codex, pi, opencode, qwen, gemini];
