import type { Collation, Document } from '@tailrace/core';
import { invalidOption } from '@tailrace/core/internal';
import { checkValue } from '../check/check-value.js';
import { isOperators, testsElements } from '../query/syntax.js';
import { isDocument, kindOf } from '../values/kind.js';
import { atPath, MISSING, type ArrayMode } from './at-path.js';
import { compares, isAmong, matchesValue } from './comparisons.js';
import { hasType } from './has-type.js';
import { matchesPattern } from './pattern.js';
import { allOf, anyOf, not, some, UNSURE, type Test } from './verdict.js';

/** Applies a test of one value to what an operator refers to: the values at a path, or an element in `$elemMatch`. */
type Place = (test: Test, arrayMode: ArrayMode) => Test;

const HERE: Place = (test) => test;
const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * Tests documents that were decoded with the driver's defaults. The answer is `true` or `false` only where it is
 * certain to agree with the server's `find`; `undefined` means ask the server.
 */
export function compileMatcher(where: Document, collation?: Collation): (document: Document) => boolean | undefined {
  checkValue('where', where);
  if (!isDocument(where)) throw invalidOption('where', 'a query such as { status: "open" }', where);
  if (changesOnTheWire(where)) return UNSURE;
  const test = queryTest(where, collation !== undefined && collation.locale !== 'simple');
  return (document) => (isDocument(document) ? test(document) : undefined);
}

/** Whether the server would get another value than this one. The driver sends half a surrogate pair as U+FFFD. */
export function changesOnTheWire(value: unknown): boolean {
  if (typeof value === 'string') return LONE_SURROGATE.test(value);
  if (Array.isArray(value)) return value.some(changesOnTheWire);
  if (isDocument(value)) return changesOnTheWire(Object.entries(value));
  return kindOf(value) === 'regex' && changesOnTheWire((value as Document).source ?? (value as Document).pattern);
}

function queryTest(query: Document, collated: boolean): Test {
  return allOf(Object.entries(query).map(([key, value]) => clauseTest(key, value, collated)));
}

function clauseTest(key: string, value: unknown, collated: boolean): Test {
  if (!key.startsWith('$')) {
    const place: Place = (test, arrayMode) => atPath(key, test, arrayMode);
    return isOperators(value)
      ? operatorsTest(value, place, collated)
      : place(matchesValue(value, collated), 'elements');
  }
  if (key === '$comment') return () => true;
  if (!Array.isArray(value) || !value.every(isDocument)) return UNSURE;

  const clauses = value.map((clause) => queryTest(clause, collated));
  if (key === '$and') return allOf(clauses);
  if (key === '$or') return anyOf(clauses);
  return key === '$nor' ? not(anyOf(clauses)) : UNSURE;
}

function operatorsTest(operators: Document, place: Place, collated: boolean): Test {
  function operatorTest(operator: string, operand: unknown): Test {
    switch (operator) {
      case '$eq':
      case '$gt':
      case '$gte':
      case '$lt':
      case '$lte':
        return place(compares(operator, operand, collated), 'elements');
      case '$ne':
        return not(operatorTest('$eq', operand));
      case '$in':
        return Array.isArray(operand) ? place(isAmong(operand, collated), 'elements') : UNSURE;
      case '$nin':
        return not(operatorTest('$in', operand));
      case '$all':
        if (!Array.isArray(operand)) return UNSURE;
        return operand.length === 0 ? () => false : allOf(operand.map(itemTest));
      case '$not':
        return not(itemTest(operand));
      case '$exists': {
        const exists = place((value) => value !== MISSING, 'whole');
        if (operand === true || operand === 1) return exists;
        return operand === false || operand === 0 ? not(exists) : UNSURE;
      }
      case '$size':
        if (typeof operand !== 'number') return UNSURE;
        return place((value) => Array.isArray(value) && value.length === operand, 'whole');
      case '$elemMatch': {
        if (!isDocument(operand)) return UNSURE;
        const test = elementTest(operand, collated);
        return place((value) => Array.isArray(value) && some(value, test), 'whole');
      }
      case '$regex':
        return place(matchesPattern(operand, operators.$options), 'elements');
      case '$options':
        return () => true;
      case '$type':
        return place(hasType(operand), 'elements');
      default:
        return UNSURE;
    }
  }

  function itemTest(item: unknown): Test {
    return isOperators(item) ? operatorsTest(item, place, collated) : place(matchesValue(item, collated), 'elements');
  }

  return allOf(Object.entries(operators).map(([operator, operand]) => operatorTest(operator, operand)));
}

function elementTest(operand: Document, collated: boolean): Test {
  if (testsElements(operand)) return operatorsTest(operand, HERE, collated);
  const test = queryTest(operand, collated);
  return (element) => {
    if (isDocument(element)) return test(element);
    // The server reads a nested array as a document whose fields are its indexes.
    return Array.isArray(element) || kindOf(element) === undefined ? undefined : false;
  };
}
