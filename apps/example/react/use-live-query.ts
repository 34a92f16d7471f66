import { connect } from '@tailrace/live-query/client';
import { useMemo, useSyncExternalStore } from 'react';

export function useLiveQuery<T>(url: string) {
  const store = useMemo(() => connect<T>(url, { lazy: true }), [url]);
  return useSyncExternalStore(store.subscribe, store.getSnapshot, store.getServerSnapshot);
}
