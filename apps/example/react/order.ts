import type { Decimal128, ObjectId } from 'mongodb';

export interface Order {
  _id: ObjectId;
  customer: string;
  price: Decimal128;
  placedAt: Date;
}
