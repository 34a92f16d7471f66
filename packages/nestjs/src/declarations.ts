/** What a decorator has recorded about a method. */
export interface Declaration {
  readonly method: string | symbol;
  readonly role: 'handler' | 'batchHandler';
  readonly options: { readonly id: string };
}

// Declarations are kept on the prototype and not on the method, because another decorator may replace the method. The
// symbol is a global one, so that two copies of this package find each other's declarations.
const DECLARED = Symbol.for('tailrace.nestjs.declarations');

const ownOf = (prototype: object): readonly Declaration[] =>
  Object.getOwnPropertyDescriptor(prototype, DECLARED)?.value ?? [];

export function declareOn(prototype: object, declaration: Declaration): void {
  Object.defineProperty(prototype, DECLARED, { value: [declaration, ...ownOf(prototype)], configurable: true });
}

/** Includes the declarations of base classes, unless a subclass decorates the same method again. */
export function declarationsOf(prototype: object | null): Declaration[] {
  if (prototype === null) return [];
  const own = ownOf(prototype);
  const inherited = declarationsOf(Object.getPrototypeOf(prototype));
  return [...inherited.filter(({ method }) => own.every((later) => later.method !== method)), ...own];
}

export const nameOf = (prototype: object, method: string | symbol) => `${prototype.constructor.name}.${String(method)}`;
