import type { ToolCall } from './model-server';

/** What points one agent at a model server on loopback, and keeps it from contacting any other. */
interface Configuration {
  readonly name: string;
  /** Each command that the agent needs, and its program under `programs/node_modules`. */
  readonly commands: Record<string, string>;
  readonly environment: (origin: string) => Record<string, string>;
  /** By path under the home folder. Anything but a string is written as JSON. */
  readonly files: (origin: string) => Record<string, string | object>;
  /** The tool call with which the model runs a command. */
  readonly shell: (command: string) => ToolCall;
  /** The tool calls with which the model reads a file, and replaces text in one. */
  readonly read: (file: string) => ToolCall;
  readonly edit: (file: string, from: string, to: string) => ToolCall;
  /** The button that allows a command once. Null if the agent never asks. */
  readonly allow: string | null;
  /** The command lines of the processes that make up the agent. */
  readonly processes: readonly RegExp[];
  readonly startsMcpServers: boolean;
  /** It drops a message from its own history if the reply is stopped as it streams. */
  readonly forgetsStoppedReply?: boolean;
}

const switchedOn = (...names: string[]) => Object.fromEntries(names.map((name) => [name, '1']));

const claude: Configuration = {
  name: 'Claude Code',
  commands: { 'claude-agent-acp': '.bin/claude-agent-acp' },
  environment: (origin) => ({
    ANTHROPIC_BASE_URL: origin,
    ANTHROPIC_API_KEY: 'dummy',
    ...switchedOn('DISABLE_TELEMETRY', 'DISABLE_ERROR_REPORTING', 'DISABLE_AUTOUPDATER'),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
  }),
  files: () => ({ '.claude/settings.json': { permissions: { defaultMode: 'default' } } }),
  shell: (command) => ({ tool: 'Bash', input: { command, description: 'Run a script' } }),
  read: (file_path) => ({ tool: 'Read', input: { file_path } }),
  edit: (file_path, old_string, new_string) => ({
    tool: 'Edit',
    input: { file_path, old_string, new_string },
  }),
  allow: 'Yes',
  processes: [/claude-agent-acp/, /\/claude --output-format/],
  startsMcpServers: true,
};

const codex: Configuration = {
  name: 'Codex',
  commands: { 'codex-acp': '.bin/codex-acp' },
  environment: () => ({ MOCK_KEY: 'dummy', INITIAL_AGENT_MODE: 'workspace-write' }),
  files: (origin) => ({
    '.codex/config.toml': `
model = "m"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
tools.update_plan.enabled = true
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, remote_plugin = false, apps = false }

[model_providers.mock]
name = "mock"
base_url = "${origin}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`,
  }),
  // Codex asks only when the model wants a command to run outside the sandbox.
  shell: (cmd) => ({
    tool: 'exec_command',
    input: {
      cmd,
      sandbox_permissions: 'require_escalated',
      justification: 'Run a script',
      yield_time_ms: 30_000,
    },
  }),
  read: (file) => ({ tool: 'exec_command', input: { cmd: `cat ${file}` } }),
  edit(file, from, to) {
    const patch = `*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch`;
    return { tool: 'exec_command', input: { cmd: `apply_patch <<'END'\n${patch}\nEND` } };
  },
  allow: 'Yes, proceed',
  processes: [/codex-acp/, /codex app-server/],
  startsMcpServers: true,
};

const pi: Configuration = {
  name: 'Pi',
  commands: { 'pi-acp': '.bin/pi-acp', pi: '.bin/pi' },
  environment: () => ({
    ...switchedOn('PI_OFFLINE', 'PI_SKIP_VERSION_CHECK'),
    PI_TELEMETRY: '0',
    npm_config_offline: 'true',
  }),
  files: (origin) => ({
    '.pi/agent/models.json': {
      providers: {
        mock: {
          baseUrl: `${origin}/v1`,
          api: 'openai-completions',
          apiKey: 'dummy',
          models: [{ id: 'm' }, { id: 'other', reasoning: true }],
        },
      },
    },
    '.pi/agent/settings.json': {
      defaultProvider: 'mock',
      defaultModel: 'm',
      enableInstallTelemetry: false,
    },
  }),
  shell: (command) => ({ tool: 'bash', input: { command } }),
  read: (path) => ({ tool: 'read', input: { path } }),
  edit: (path, oldText, newText) => ({
    tool: 'edit',
    input: { path, edits: [{ oldText, newText }] },
  }),
  allow: null,
  processes: [/pi-acp/, /^pi\b/],
  startsMcpServers: false,
};

const openCodeModel = { tool_call: true, limit: { context: 128_000, output: 4096 } };

const opencode: Configuration = {
  name: 'OpenCode',
  // The package's own command is a stub until its install script has run.
  commands: { opencode: `opencode-${process.platform}-${process.arch}/bin/opencode` },
  environment: (origin) => ({
    ...switchedOn('OPENCODE_DISABLE_AUTOUPDATE', 'OPENCODE_DISABLE_MODELS_FETCH', 'OPENCODE_PURE'),
    ...switchedOn('OPENCODE_DISABLE_DEFAULT_PLUGINS', 'OPENCODE_DISABLE_LSP_DOWNLOAD'),
    npm_config_registry: `${origin}/npm/`,
  }),
  files: (origin) => ({
    '.config/opencode/opencode.json': {
      autoupdate: false,
      share: 'disabled',
      enabled_providers: ['mock'],
      model: 'mock/m',
      small_model: 'mock/m',
      permission: { bash: 'ask', edit: 'ask' },
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${origin}/v1`, apiKey: 'dummy' },
          models: { m: openCodeModel, other: { ...openCodeModel, reasoning: true } },
        },
      },
    },
  }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run a script' } }),
  read: (filePath) => ({ tool: 'read', input: { filePath } }),
  edit: (filePath, oldString, newString) => ({
    tool: 'edit',
    input: { filePath, oldString, newString },
  }),
  allow: 'Allow once',
  processes: [/opencode acp/],
  startsMcpServers: true,
};

/** Qwen Code is a fork of Gemini CLI, and keeps these settings. */
const noReporting = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

const qwen: Configuration = {
  name: 'Qwen Code',
  commands: { qwen: '.bin/qwen' },
  environment: (origin) => ({
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_KEY: 'dummy',
  }),
  files: (origin) => ({
    '.qwen/settings.json': {
      ...noReporting,
      security: { auth: { selectedType: 'openai' } },
      model: { name: 'm' },
      modelProviders: {
        openai: ['m', 'other'].map((id) => ({
          id,
          baseUrl: `${origin}/v1`,
          envKey: 'OPENAI_API_KEY',
        })),
      },
      tools: { approvalMode: 'default' },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
    },
  }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command, is_background: false } }),
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  edit: (file_path, old_string, new_string) => ({
    tool: 'edit',
    input: { file_path, old_string, new_string },
  }),
  allow: 'Allow',
  processes: [/qwen --acp/, /cli\.js --acp/],
  startsMcpServers: true,
};

const gemini: Configuration = {
  name: 'Gemini CLI',
  commands: { gemini: '.bin/gemini' },
  environment: (origin) => ({
    GOOGLE_GEMINI_BASE_URL: origin,
    GEMINI_API_KEY: 'dummy',
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    // Google's libraries would otherwise look for a cloud machine's metadata server.
    METADATA_SERVER_DETECTION: 'none',
  }),
  files: () => ({
    '.gemini/settings.json': {
      ...noReporting,
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
      tools: { useRipgrep: false },
    },
  }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  edit: (file_path, old_string, new_string) => ({
    tool: 'replace',
    input: { file_path, old_string, new_string, instruction: 'Replace it' },
  }),
  allow: 'Allow',
  processes: [/gemini --acp/],
  startsMcpServers: true,
  forgetsStoppedReply: true,
};

export const configurations = { claude, codex, pi, opencode, qwen, gemini };

export type AgentId = keyof typeof configurations;
