// A Nest application in which Tailrace borrows Mongoose's client.

import { Injectable, Module, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { getConnectionToken, InjectModel, MongooseModule } from '@nestjs/mongoose';
import { fromModel } from '@tailrace/mongoose';
import { Subscription, Tailrace, TailraceModule, type Change } from '@tailrace/nestjs';
import { Schema, type Connection, type Model, type Types } from 'mongoose';
import { firstValueFrom, ReplaySubject } from 'rxjs';

interface Customer {
  _id: Types.ObjectId;
  name: string;
}

@Injectable()
export class Greeter {
  readonly greetings = new ReplaySubject<string>();

  constructor(
    @InjectModel('Customer') readonly customers: Model<Customer>,
    readonly tailrace: Tailrace,
  ) {}

  /** Mongoose's driver refuses the id if it is of another major of BSON. */
  @Subscription({ id: 'greetings', collection: 'customers', retry: { attempts: 1 } })
  async greet(change: Change<Customer>): Promise<void> {
    const found = await this.customers.collection.findOne({ _id: change.id });
    this.greetings.next(`Hello, ${found?.['name']}`);
  }
}

@Module({ providers: [Greeter] })
export class CustomersModule {
  static on(url: string, options: object = {}): DynamicModule {
    const imports = [
      MongooseModule.forRoot(url, options),
      MongooseModule.forFeature([{ name: 'Customer', schema: new Schema<Customer>({ name: String }) }]),
      TailraceModule.forRootAsync({
        inject: [getConnectionToken()],
        useFactory: (connection: Connection) => ({ connection }),
      }),
    ];
    return { module: CustomersModule, imports };
  }
}

export async function greetOne(greeter: Greeter): Promise<string> {
  const { customers, tailrace } = greeter;
  const { _id } = await customers.create({ name: 'Ada' });
  const query = await fromModel(customers, { hydrate: true }).liveQuery(tailrace, {
    where: { _id: _id.toHexString() },
  });
  const [customer] = query.current();
  await query.close();
  return `${await firstValueFrom(greeter.greetings)} (${customer?.get('name')})`;
}

export async function main(url: string): Promise<void> {
  const app = await NestFactory.createApplicationContext(CustomersModule.on(url), { logger: ['error'] });
  console.log(JSON.stringify(await greetOne(app.get(Greeter))));
  await app.close();
}
