import { BSON, UUID } from 'mongodb';
import { expect, it } from 'vitest';
import { Sessions } from '../src/harness/sessions.js';

it("a session belongs to the process that has sent it, wherever the command's bytes are divided", () => {
  const id = new UUID();
  const command = Buffer.from(BSON.serialize({ aggregate: 'items', lsid: { id }, $db: 'torture' }));
  for (let at = 0; at < command.length; at++) {
    const sessions = new Sessions();
    const listen = sessions.listenTo('one');
    listen(command.subarray(0, at));
    listen(command.subarray(at));
    expect(sessions.ownerOf(id.toString('hex'))).toBe('one');
    expect(sessions.ownerOf(new UUID().toString('hex'))).toBeUndefined();
  }
});
