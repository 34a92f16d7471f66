import type { ChangeType, Collation, Document } from '@tailrace/core';
import { compileMatcher } from '../matcher/compile-matcher.js';
import type { Plan } from './plan.js';

/** The event types that the server passes both as themselves and as leaves. */
export function ambiguousTypes({ wanted }: Plan): ChangeType[] {
  return wanted.has('leave') ? (['update', 'replace'] as const).filter((type) => wanted.has(type)) : [];
}

interface Reading {
  readonly subjectField: string;
  readonly collation: Collation | undefined;
  /** Whether `updateDescription` arrives as the server made it. */
  readonly trustsUpdate: boolean;
}

/** Names an event that the selection has passed. */
export function classifier(plan: Plan, reading: Reading): (event: Document) => ChangeType | 'ask' {
  const { where, wanted } = plan;
  if (!where || !wanted.has('leave')) return (event) => event.operationType;

  const { subjectField, collation, trustsUpdate } = reading;
  const matches = compileMatcher(where, collation);
  const touchesWhere = trustsUpdate ? plan.touchesWhere : undefined;
  return (event) => {
    const type: ChangeType = event.operationType;
    if (type === 'insert' || type === 'delete') return type;
    if (!wanted.has(type)) return 'leave';

    const subject = event[subjectField];
    if (subject === null) return type;
    const verdict = matches(subject);
    if (verdict !== undefined) return verdict ? type : 'leave';
    // An update that leaves the fields of `where` alone was passed because it matches, which saves a round trip.
    return type === 'update' && touchesWhere && !touchesWhere.test(event.updateDescription) ? type : 'ask';
  };
}
