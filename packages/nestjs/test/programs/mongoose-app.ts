// A strict Nest application with no cast, for Mongoose 8 and 9. Give it the URL of a replica set: it places an order,
// prints what its handler makes of it, and exits. It needs `experimentalDecorators`.

import 'reflect-metadata';
import { Inject, Injectable, Module, type OnModuleInit } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { getConnectionToken, InjectModel, MongooseModule, Prop, Schema, SchemaFactory } from '@nestjs/mongoose';
import { fromModel, type ModelSubscription } from '@tailrace/mongoose';
import { Tailrace, TailraceModule } from '@tailrace/nestjs';
import mongoose, { type ClientSession, type Connection, type HydratedDocument, type Model, type Types } from 'mongoose';

@Schema()
class Order {
  @Prop({ type: mongoose.Schema.Types.ObjectId, required: true })
  customer!: Types.ObjectId;

  @Prop({ type: Number, required: true })
  total!: number;

  @Prop({ type: String, default: 'open' })
  status!: 'open' | 'confirmed';
}

const CUSTOMER = '65a000000000000000000001';

@Injectable()
class OrdersService implements OnModuleInit {
  private confirming?: ModelSubscription<Model<Order>>;

  constructor(
    @InjectModel(Order.name) private readonly orderModel: Model<Order>,
    @Inject(Tailrace) private readonly tailrace: Tailrace,
  ) {}

  async onModuleInit(): Promise<void> {
    this.confirming = await fromModel(this.orderModel, { hydrate: true }).subscribe(this.tailrace, {
      id: 'confirm-orders',
      filter: { operations: ['insert'], where: { customer: CUSTOMER, total: { $gt: 0 } } },
      transactional: true,
      handler: ({ document }, { transaction }) => this.confirm(document, transaction.session),
    });
  }

  async place(total: number): Promise<Order | undefined> {
    const { _id } = await this.orderModel.create({ customer: new mongoose.Types.ObjectId(CUSTOMER), total });
    await this.confirming?.caughtUp();
    const query = await fromModel(this.orderModel).liveQuery(this.tailrace, { where: { _id } });
    const [order] = query.current();
    await query.close();
    return order;
  }

  private async confirm(order: HydratedDocument<Order>, session: ClientSession): Promise<void> {
    order.status = 'confirmed';
    await order.save({ session });
    console.log(`handled insert of ${order.total} for ${order.customer.toHexString()}`);
  }
}

@Module({
  imports: [
    MongooseModule.forRoot(process.argv[2] ?? 'mongodb://localhost/shop'),
    MongooseModule.forFeature([{ name: Order.name, schema: SchemaFactory.createForClass(Order) }]),
    TailraceModule.forRootAsync({
      inject: [getConnectionToken()],
      useFactory: (connection: Connection) => ({ connection }),
    }),
  ],
  providers: [OrdersService],
})
class AppModule {}

const app = await NestFactory.createApplicationContext(AppModule, { logger: ['error', 'warn'] });
const order = await app.get(OrdersService).place(42);
console.log(`the order is ${order?.status}`);
await app.close();
