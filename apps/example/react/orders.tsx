import type { Json } from '@tailrace/live-query/client';
import { memo, useState } from 'react';
import type { Order } from './order.js';
import { useLiveQuery } from './use-live-query.js';

export function Orders() {
  const [page, setPage] = useState(1);
  const { rows, total = 0, status, loaded, error } = useLiveQuery<Order>(`/orders?page=${page}`);
  return (
    <main>
      <p role="status">{error ? `${status} (${error.code})` : status}</p>
      <h1>{loaded ? `${total} orders` : 'Loading…'}</h1>
      <ul style={{ opacity: status === 'live' ? 1 : 0.5 }}>
        {rows.map(({ key, document }) => (
          <OrderItem key={key} order={document} />
        ))}
      </ul>
      <button disabled={page === 1} onClick={() => setPage(page - 1)}>
        Newer
      </button>
      <button disabled={page * 10 >= total} onClick={() => setPage(page + 1)}>
        Older
      </button>
    </main>
  );
}

const OrderItem = memo(function OrderItem({ order }: { order: Json<Order> }) {
  return (
    <li id={order._id}>
      <b>{order.customer}</b> paid {order.price} on {new Date(order.placedAt).toLocaleString()}
    </li>
  );
});
