import type { ChangeType, Collation, Document } from '@tailrace/core';
import { compileMatcher } from '../matcher/compile-matcher.js';
import type { Plan } from './plan.js';

/** The event types that may turn out to be either themselves or a `leave`, since the server passes both. */
export function ambiguousTypes({ wanted }: Plan): ChangeType[] {
  return wanted.has('leave') ? (['update', 'replace'] as const).filter((type) => wanted.has(type)) : [];
}

interface ClassifierOptions {
  readonly subjectField: string;
  readonly collation: Collation | undefined;
  /** Whether `updateDescription` arrives unchanged by the user's pipeline. */
  readonly trustsUpdate: boolean;
}

/** Makes the function that gives the type of change for an event that has passed the selection. */
export function classifier(plan: Plan, options: ClassifierOptions): (event: Document) => ChangeType | 'ask' {
  const { where, wanted } = plan;
  if (!where || !wanted.has('leave')) return (event) => event.operationType;

  const { subjectField, collation, trustsUpdate } = options;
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
    // An update that does not touch the fields of `where` can only have passed because it matches. That saves a round
    // trip.
    return type === 'update' && touchesWhere && !touchesWhere.test(event.updateDescription) ? type : 'ask';
  };
}
