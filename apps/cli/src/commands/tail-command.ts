import type { Command } from 'commander';
import { checkCollection } from '../input/collection.js';
import { parseStart, STARTS } from '../input/start.js';
import { usageError } from '../input/usage-error.js';
import { valueOption } from '../input/value-option.js';
import { parseWhere } from '../input/where.js';
import { jsonLine } from '../output/json-line.js';
import { terminalLine, wantsColour } from '../output/terminal-line.js';
import { stopSignal } from '../process/signals.js';
import type { Stderr } from '../process/stderr.js';
import { writeLines } from '../process/stdout.js';
import { addStoreOptions, DEFAULT_STORE, storeAddressOf, type StoreFlags } from '../stores/store-address.js';
import { tail, type TailIo } from './tail.js';

const AFTER_HELP = `
A terminal gets one readable line a change, and a pipe or a file one line of
Extended JSON. Ctrl-C ends it.

Examples:
  tailrace tail orders --url mongodb://localhost/shop
  tailrace tail orders --where '{"total": {"$gte": 100}}' | jq .document
  tailrace tail orders --where "{ _id: ObjectId('65f1c0ffee0ddba11ad0beef') }"
  tailrace tail orders --where @query.json --from '15m ago'
  tailrace tail orders --from 2025-03-01T10:00:00Z
  tailrace tail orders --from snapshot > orders.jsonl
  tailrace tail orders --id audit >> orders.jsonl
  tailrace tail orders --id audit --store redis://localhost

Exit codes: 0 stopped or the pipe closed, 1 failure, 2 wrong usage.`;

type Flags = StoreFlags & { json?: true } & Partial<Record<'url' | 'id' | 'where' | 'from', string>>;

export function addTail(program: Command, { say, bar }: Stderr): void {
  const command = program
    .command('tail')
    .description("print a collection's changes as they happen")
    .argument('<collection>', "a collection in the URL's database")
    .addOption(valueOption('--url <url>', 'a connection string with a database (default: MONGODB_URI)'))
    .addOption(valueOption('--id <id>', 'store the position under this name, and resume from it'))
    .addOption(valueOption('--where <query>', 'a query on the document: JSON, Extended JSON, shell syntax or @file'))
    .addOption(valueOption('--from <start>', `${STARTS} (default: now)`));
  addStoreOptions(command)
    .option('--json', 'print JSON on a terminal too')
    .addHelpText('after', AFTER_HELP)
    .action((collection: string, flags: Flags) => {
      const { url, id, where, from } = flags;
      if (id === undefined && (flags.store ?? flags.storeName ?? flags.storeSchema) !== undefined) {
        throw usageError('A store is named, but without --id nothing is stored. Add --id <id>.');
      }
      const request = {
        collection: checkCollection(collection),
        url,
        id,
        store: id === undefined ? DEFAULT_STORE : storeAddressOf(flags),
        where: where === undefined ? undefined : parseWhere(where),
        from: from === undefined ? undefined : parseStart('--from', from),
      };
      // On one terminal, the rows would run through the bar.
      const io = { say, bar: process.stdout.isTTY ? () => {} : bar, stop: stopSignal() };
      return tail(request, { ...io, format: flags.json ? jsonLine : formatForStdout(), write: writeLines });
    });
}

function formatForStdout(): TailIo['format'] {
  if (!process.stdout.isTTY) return jsonLine;
  const colour = wantsColour(process.env);
  return (change, bson) => terminalLine(change, bson, colour);
}
