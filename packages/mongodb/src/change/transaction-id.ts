import type { Document } from '@tailrace/core';

/**
 * Names a transaction by its session and its number there, as a change event and `$currentOp` both give them. The server
 * runs some writes in transactions of its own, whose sessions have two more fields.
 */
export function transactionIdOf(lsid: Document | undefined, txnNumber: unknown): string | undefined {
  // A user's pipeline may have altered these fields.
  if (txnNumber === undefined || lsid?.id?._bsontype !== 'Binary') return undefined;
  const parts = [lsid.id.toString('hex'), lsid.txnUUID?.toString('hex'), lsid.txnNumber, txnNumber];
  return parts.filter((part) => part !== undefined).join('-');
}
