export interface Order {
  _id: number;
  customer: string;
  status: 'placed' | 'paid' | 'shipped';
  items: { cents: number; quantity: number }[];
}

/** What the consumer keeps for each order. */
export interface Summary {
  _id: number;
  status: Order['status'];
  totalCents: number;
}

export function summarize({ _id, status, items }: Order): Summary {
  return { _id, status, totalCents: items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0) };
}
