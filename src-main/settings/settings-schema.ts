import { mostFixAttempts } from '#contract/checks';
import { permissionModes, type ResolvedProfile } from '#contract/profile';
import { modelApis } from '#contract/settings';
import { z } from 'zod';

const env = z.record(z.string(), z.string());
const args = z.array(z.string());
const webAddress = z.url({ protocol: /^https?$/ });

const agent = z.strictObject({
  name: z.string().optional(),
  command: z.string().min(1).optional(),
  args: args.optional(),
  env: env.optional(),
});

const model = z.strictObject({
  id: z.string().min(1),
  contextWindow: z.int().positive().optional(),
  maxOutputTokens: z.int().positive().optional(),
  images: z.boolean().optional(),
});

const provider = z.strictObject({
  api: z.enum(modelApis).default('openai'),
  baseUrl: webAddress,
  apiKeyEnv: z.string().optional(),
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  models: z.array(model).default([]),
});

/** Other apps write these keys in their MCP server entries. Holdfast accepts and ignores them. */
const foreignKeys = [
  'alwaysAllow',
  'autoApprove',
  'description',
  'dev',
  'gallery',
  'timeout',
  'version',
];

/** A client that the user registered by hand, for a server that registers none on demand. */
const oauth = z
  .strictObject({
    clientId: z.string().min(1),
    clientSecret: z.string().min(1),
    callbackPort: z.int().min(1).max(65_535),
    scopes: z.union([z.string(), args.transform((scopes) => scopes.join(' '))]),
  })
  .partial();

const mcpServer = z
  .strictObject({
    ...Object.fromEntries(foreignKeys.map((key) => [key, z.unknown().optional()])),
    type: z.enum(['stdio', 'http', 'streamable-http', 'streamableHttp', 'sse']).optional(),
    disabled: z.boolean().default(false),
    command: z.string().min(1).optional(),
    args: args.default([]),
    cwd: z.string().min(1).optional(),
    env: z.record(z.string(), z.union([z.string(), z.number().transform(String)])).default({}),
    url: z
      .string()
      .refine((url) => url.includes('${') || webAddress.safeParse(url).success, 'Invalid URL')
      .optional(),
    headers: env.default({}),
    oauth: oauth.optional(),
  })
  .refine(({ command, url }) => !command !== !url, 'Give either a command or a url');

const project = z
  .strictObject({
    checkpoints: z.boolean(),
    worktree: z.boolean(),
    fetch: z.boolean(),
    check: z.string().trim(),
    checkAfterTurn: z.boolean(),
    fixAttempts: z.int().min(0).max(mostFixAttempts),
    setup: z.string().trim(),
    run: z.record(z.string().min(1).max(100), z.string().trim().min(1)),
  })
  .partial();

export const settingsSchema = z.strictObject({
  defaultAgent: z.string().optional(),
  agents: z.record(z.string(), agent).default({}),
  defaultModel: z.string().optional(),
  providers: z.record(z.string(), provider).default({}),
  permissionMode: z.enum(permissionModes).default('ask'),
  mcpServers: z.record(z.string(), mcpServer).default({}),
  ssh: z.strictObject({ args: args.default([]) }).default({ args: [] }),
  projects: z.record(z.string(), project).default({}),
  editor: z.string().trim().min(1).optional(),
  sendKey: z.enum(['enter', 'mod-enter']).default('enter'),
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  notifications: z.boolean().default(true),
  sound: z.boolean().default(false),
  keepRunning: z.boolean().default(false),
  resumeAfterLimit: z.boolean().default(false),
});

export type Settings = z.infer<typeof settingsSchema>;
export type McpServer = z.infer<typeof mcpServer>;

export function chosenMcpServers(
  { mcpServers }: Settings,
  profile: ResolvedProfile,
): [string, McpServer][] {
  return Object.entries(mcpServers).filter(
    ([name, { disabled }]) => !disabled && profile.mcpServers.includes(name),
  );
}
