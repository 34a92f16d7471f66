import { quote } from '@tailrace/core/internal';
import type { RedisLike } from './client.js';

/** The settings that decide whether a server keeps its keys. Each is `undefined` if the server does not report it. */
export interface Settings {
  readonly evictionPolicy: string | undefined;
  readonly appendOnly: boolean | undefined;
  readonly snapshots: boolean | undefined;
}

interface Server {
  info(section: string): Promise<unknown>;
  config(action: 'GET', name: string): Promise<unknown>;
}

/** Reads every primary, since a cluster can move the store's slot to any of them. The client must have connected. */
export function readSettings(client: RedisLike): Promise<Settings[]> {
  const servers = client.isCluster
    ? (client as unknown as { nodes(role: 'master'): Server[] }).nodes('master')
    : [client as unknown as Server];
  return Promise.all(servers.map(settingsOf));
}

/** A managed Redis often refuses CONFIG, so that is sent only for a setting that INFO does not show. */
async function settingsOf(server: Server): Promise<Settings> {
  const evictionPolicy =
    (await infoField(server, 'memory', 'maxmemory_policy')) ?? (await configValue(server, 'maxmemory-policy'));
  const aof = (await infoField(server, 'persistence', 'aof_enabled')) ?? (await configValue(server, 'appendonly'));
  const appendOnly = aof === undefined ? undefined : aof === '1' || aof === 'yes';
  const save = appendOnly === false ? await configValue(server, 'save') : undefined;
  return { evictionPolicy, appendOnly, snapshots: save === undefined ? undefined : save !== '' };
}

async function infoField(server: Server, section: string, name: string): Promise<string | undefined> {
  const lines = String(await server.info(section).catch(() => '')).split('\r\n');
  return lines.find((line) => line.startsWith(`${name}:`))?.slice(name.length + 1);
}

async function configValue(server: Server, name: string): Promise<string | undefined> {
  const reply = await server.config('GET', name).catch(() => undefined);
  // With `replyMapping: 'resp3'` the client gives an object in place of a name and a value.
  const value: unknown = Array.isArray(reply) ? reply[1] : (reply as Record<string, unknown> | undefined)?.[name];
  return typeof value === 'string' ? value : undefined;
}

/** A problem that several servers have gives one warning. */
export function warningsOf(servers: readonly Settings[]): string[] {
  const warnings = servers.flatMap((settings) => [evictionWarning(settings), persistenceWarning(settings)]);
  return [...new Set(warnings)].filter((warning) => warning !== undefined);
}

function evictionWarning({ evictionPolicy }: Settings): string | undefined {
  if (!evictionPolicy?.startsWith('allkeys-')) return undefined;
  return (
    `Redis has the maxmemory-policy ${quote(evictionPolicy)}, so it can evict every stored position when its memory ` +
    'is full. Set it to noeviction or a volatile-* policy.'
  );
}

function persistenceWarning({ appendOnly, snapshots }: Settings): string | undefined {
  if (appendOnly !== false || snapshots) return undefined;
  const fault =
    snapshots === false
      ? 'Redis has no persistence, neither an append-only file nor snapshots, so a restart loses'
      : 'Redis keeps no append-only file and does not say whether it saves snapshots. Without persistence a restart loses';
  return `${fault} every stored position. Set appendonly to yes.`;
}
