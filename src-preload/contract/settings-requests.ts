import { z } from 'zod';
import type { Operation } from './operation';
import { request } from './request';
import type { ListedModel, McpTest, SettingsView } from './settings';
import { id, name, sessionId } from './shapes';

export const settingsRequests = {
  findAgents: request({ workspaceId: id.optional() }).returns(),
  installAgent: request({
    requestId: id,
    agentId: name,
    workspaceId: id,
    sessionId: sessionId.nullable(),
  }).returns<Operation>(),
  changeSetting: request({
    // A number is an array index, and -1 appends.
    key: z
      .array(z.union([name, z.int().min(-1)]))
      .min(1)
      .max(4),
    value: z.json().optional(),
  }).returns(),
  readSettings: request({}).returns<SettingsView>(),
  setProviderKey: request({
    providerId: name,
    key: z.string().trim().max(10_000).nullable(),
  }).returns(),
  listModels: request({ providerId: name }).returns<readonly ListedModel[]>(),
  testModel: request({ model: name }).returns(),
  testMcpServer: request({ server: name }).returns<McpTest>(),
  /** Replies after the user has approved the sign-in in the browser. */
  signInToMcpServer: request({ server: name }).returns(),
  signOutOfMcpServer: request({ server: name }).returns(),
  /** Adds a settings entry for another account of this agent. */
  addAccount: request({ agentId: name }).returns(),
  /** Stores the key for one sign-in method. An empty key deletes the stored key. */
  setAgentKey: request({
    agentId: name,
    methodId: name,
    key: z.string().trim().max(10_000),
  }).returns(),
};
