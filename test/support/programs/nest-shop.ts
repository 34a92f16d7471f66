// A Nest application with the module, both decorators, health and the transport. It needs no cast, no `!` and no `any`.
// It is one file, because a relative import is written differently for Nest 11 and for Nest 12.

import { Controller, Get, Inject, Injectable, Module, type DynamicModule, type INestApplication } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ClientsModule, Ctx, EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import { HealthCheckService, TerminusModule } from '@nestjs/terminus';
import { BatchSubscription, Subscription, Tailrace, TailraceHealthIndicator, TailraceModule } from '@tailrace/nestjs';
import type { Change, HandlerContext, MongoTransaction, TransactionContext } from '@tailrace/nestjs';
import { TailraceClient, TailraceContext, TailraceRecordBuilder, TailraceServer } from '@tailrace/nestjs/transport';
import { MongoClient } from 'mongodb';
import { firstValueFrom, lastValueFrom, map, ReplaySubject, type Observable } from 'rxjs';

export interface Order {
  _id: number;
  total: number;
}

@Injectable()
export class Journal {
  readonly invoices = new ReplaySubject<string>();
  readonly ids = new Set<number>();
  audited = 0;
}

@Injectable()
export class Orders {
  constructor(
    private readonly journal: Journal,
    @Inject('BILLING') private readonly billing: TailraceClient,
  ) {}

  @Subscription({ id: 'invoices', collection: 'orders', filter: { operations: ['insert'] } })
  async onOrder(change: Change<Order>, { attempt }: HandlerContext): Promise<void> {
    if (change.removed) return;
    const gross = await lastValueFrom(this.billing.send<number, number>('gross', change.document.total));
    const record = new TailraceRecordBuilder({ gross }).setKey(change.id).setHeaders({ attempt: String(attempt) });
    await lastValueFrom(this.billing.emit('order.priced', record.build()));
  }

  @BatchSubscription({ id: 'ids', collection: 'orders', start: 'snapshot', batch: { size: 10 } })
  onOrders(changes: Change<Order>[]): void {
    for (const { id } of changes) this.journal.ids.add(id);
  }

  @Subscription({ id: 'audit', collection: 'orders', transactional: true })
  async audit(change: Change<Order>, { transaction }: TransactionContext<MongoTransaction>): Promise<void> {
    const [audit, { session }] = [transaction.db.collection('audit'), transaction];
    await audit.insertOne({ order: change.id }, { session });
    this.journal.audited = await audit.countDocuments({}, { session });
  }
}

@Controller()
export class Billing {
  constructor(
    private readonly journal: Journal,
    private readonly health: HealthCheckService,
    private readonly indicator: TailraceHealthIndicator,
  ) {}

  @MessagePattern('gross')
  gross(@Payload() net: number): number {
    return net * 1.25;
  }

  @EventPattern<string>('order.priced')
  onPriced(@Payload() { gross }: { gross: number }, @Ctx() context: TailraceContext): void {
    this.journal.invoices.next(`${gross} at attempt ${context.getHeaders()['attempt']}`);
  }

  @Get('invoice')
  invoice(): Promise<string> {
    return firstValueFrom(this.journal.invoices);
  }

  @Get('ready')
  ready() {
    return this.health.check([() => this.indicator.isReady()]);
  }
}

@Module({ controllers: [Billing], providers: [Journal, Orders] })
export class ShopModule {
  static on(url: string): DynamicModule {
    const billing = {
      name: 'BILLING',
      inject: [Tailrace],
      useFactory: (tailrace: Tailrace) => ({ customClass: TailraceClient, options: { tailrace } }),
    };
    const tailrace = TailraceModule.forRootAsync({ useFactory: () => ({ url }) });
    return { module: ShopModule, imports: [tailrace, ClientsModule.registerAsync([billing]), TerminusModule] };
  }
}

/** Starts the application, writes an order, and says what became of it. */
export async function sellOne(app: INestApplication, writer: MongoClient) {
  const tailrace = app.get(Tailrace);
  app.connectMicroservice({ strategy: new TailraceServer({ tailrace, group: 'billing' }) });
  await app.startAllMicroservices();
  await app.listen(0, '127.0.0.1');
  const get = async (path: string) => fetch(`${await app.getUrl()}/${path}`);

  const orders = writer.db().collection<Order>('orders');
  await orders.insertOne({ _id: 2, total: 12 }).finally(() => writer.close());

  const invoice = await (await get('invoice')).text();
  const journal = app.get(Journal);
  // This compiles only if Tailrace's Observable is the application's.
  const status$: Observable<string> = app.get<TailraceClient>('BILLING').status.pipe(map((status) => status));
  const [client, ready] = [await firstValueFrom(status$), (await get('ready')).status];
  await tailrace.drain();
  return { invoice, ids: [...journal.ids], audited: journal.audited, client, ready };
}

export async function main(url: string): Promise<void> {
  const app = await NestFactory.create(ShopModule.on(url), { logger: ['error'] });
  console.log(JSON.stringify(await sellOne(app, new MongoClient(url))));
  await app.close();
}
