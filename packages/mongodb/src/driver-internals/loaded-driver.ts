// No public member leads from a client to the copy of the driver that made it, or to that copy's version.
//
// So this file relies on these internals: the driver is CommonJS, with `lib/index.js` as its entry, so Node has it on
// record. And each BSON value carries its library's major version under a registered symbol.

// A bundler puts imports at the top of the bundle, where a banner may have declared `createRequire`, `join` or `path`.
import * as nodeModule from 'node:module';
import type { BSON, Db } from 'mongodb';

const BSON_MAJOR = Symbol.for('@@mdb.bson.version');

/** Finds the driver that made `db` among the loaded modules. A driver that is bundled into the program is not found. */
export function loadedDriverOf(db: Db): { readonly version: string; readonly bson: typeof BSON } | undefined {
  const require = nodeModule.createRequire(process.execPath);
  for (const [path, module] of Object.entries(require.cache)) {
    if (!/[\\/]mongodb[^\\/]*[\\/]lib[\\/]index\.js$/.test(path)) continue;
    const driver = module?.exports as Partial<typeof import('mongodb')> | undefined;
    if (typeof driver?.Db !== 'function' || !(db instanceof driver.Db)) continue;
    const { version } = require(path.replace(/lib.index\.js$/, 'package.json')) as { version: string };
    return { version, bson: driver.BSON! };
  }
  return undefined;
}

/** The major version of the BSON library that made the value. */
export function bsonMajorOf(value: object | undefined): unknown {
  return Reflect.get(value ?? {}, BSON_MAJOR);
}
