import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startProgram, uniqueName, until, withDatabase } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { inject, onTestFinished } from 'vitest';

export const BIN = fileURLToPath(new URL('../../bin/tailrace.js', import.meta.url));

/** A database of the test's own, with an empty collection `orders`. */
export async function shop() {
  const url = withDatabase(inject('mongoUrl'), uniqueName('cli'));
  const client = new MongoClient(url, { writeConcern: { w: 'majority' } });
  onTestFinished(() => client.close());
  const db = client.db();
  const orders = await db.createCollection('orders');
  return { url, db, orders, tail: (...args) => listening(start(['tail', 'orders', '--url', url, ...args])) };
}

export function start(args, env = {}) {
  const program = startProgram(BIN, { args, env });
  onTestFinished(() => program[Symbol.asyncDispose]());
  return program;
}

export async function run(args, env = {}) {
  const program = start(args, env);
  const { code } = await program.exited;
  return { code, stdout: program.lines.join('\n'), stderr: program.stderr };
}

/** Runs a line of bash in which `"$NODE" "$BIN"` is the command. Nothing reads its output until the test does. */
export function shell(script, env = {}) {
  const child = spawn('bash', ['-o', 'pipefail', '-c', script], {
    env: { ...process.env, MONGODB_URI: undefined, NODE: process.execPath, BIN, ...env },
    detached: true,
  });
  const program = { child, stderr: '', exited: once(child, 'exit').then(([code, signal]) => ({ code, signal })) };
  child.stderr.setEncoding('utf8').on('data', (text) => (program.stderr += text));
  onTestFinished(() => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, 'SIGKILL');
  });
  return program;
}

export async function scratchFile() {
  const folder = await mkdtemp(join(tmpdir(), 'tailrace-cli-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return join(folder, 'out');
}

export const says = (program, text) =>
  until(() => program.stderr.includes(text), { message: () => `"${text}" in:\n${program.stderr}` });

export async function listening(program) {
  await says(program, 'listening to');
  return program;
}

export async function stop(program, signal = 'SIGINT') {
  program.kill(signal);
  return await program.exited;
}

export const idsOf = (lines) => lines.map((line) => JSON.parse(line).id);

/** Inserts a marker, and gives the ids of all that is printed before it. */
export async function idsSoFar(program, orders, fields = {}) {
  const marker = uniqueName('marker');
  await orders.insertOne({ _id: marker, ...fields });
  await program.waitForLine(marker);
  const ids = idsOf(program.lines);
  return ids.slice(0, ids.indexOf(marker));
}

export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
