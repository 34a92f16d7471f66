import { once } from 'node:events';
import { connect } from 'node:net';
import { BSON } from 'mongodb';

const OP_MSG = 2013;

/** Inserts `{ _id: 'bad' }` with a string that is not UTF-8, by hand, because the driver cannot write one. */
export async function insertInvalidText({ url, db }) {
  const documents = [{ _id: 'bad', text: '????' }];
  const command = Buffer.from(BSON.serialize({ insert: 'orders', documents, $db: db.databaseName }));
  command.fill(0xff, command.indexOf('????'), command.indexOf('????') + 4);
  const header = Buffer.alloc(21);
  header.writeInt32LE(header.length + command.length);
  header.writeInt32LE(OP_MSG, 12);
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  socket.write(Buffer.concat([header, command]));
  await once(socket, 'data');
  socket.destroy();
}
