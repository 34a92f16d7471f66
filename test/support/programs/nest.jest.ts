// Runs under Jest, in a project that has the two Nest applications.

import * as os from 'node:os';
import { Test } from '@nestjs/testing';
import { MongoClient } from 'mongodb';
import { version } from 'mongoose';
import { CustomersModule, Greeter, greetOne } from './nest-mongoose';
import { sellOne, ShopModule } from './nest-shop';

const url = process.env['SHOP_URL'] ?? '';
const driver = jest.requireActual<{ version: string }>('mongodb/package.json');

/** Driver 7, which Mongoose 9 has too, needs this under Jest. Tailrace's own clients get no such help from the test. */
const optionsIf = (isDriver7: boolean): object => (isDriver7 ? { runtimeAdapters: { os } } : {});

jest.setTimeout(40_000);

test('a Nest module handles a change from a server', async () => {
  const module = await Test.createTestingModule({ imports: [ShopModule.on(url)] }).compile();
  const app = module.createNestApplication();
  try {
    expect(await sellOne(app, new MongoClient(url, optionsIf(driver.version.startsWith('7.'))))).toStrictEqual({
      invoice: '15 at attempt 1',
      ids: [1, 2],
      audited: 1,
      client: 'connected',
      ready: 200,
    });
  } finally {
    await app.close();
  }
});

test("Tailrace finds the driver of Mongoose's client among Jest's modules", async () => {
  const module = await Test.createTestingModule({
    imports: [CustomersModule.on(url, optionsIf(version.startsWith('9.')))],
  }).compile();
  await module.init();
  try {
    expect(await greetOne(module.get(Greeter))).toBe('Hello, Ada (Ada)');
  } finally {
    await module.close();
  }
});
