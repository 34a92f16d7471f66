// Mongoose has no public call that lists the paths with `select: false` or `select: true`. This reads what its own queries
// read, and relies on these internals of a schema type: `selected` holds the flag, and the type of an array's elements is
// `embeddedSchemaType` in Mongoose 9 and `caster` in Mongoose 8. test/hidden-fields.test.ts compares the result with `find`.

import type { Schema } from 'mongoose';

interface TypeInternals {
  readonly selected?: boolean;
  readonly embeddedSchemaType?: TypeInternals;
  readonly caster?: TypeInternals;
  readonly schema?: Schema;
}

export type SelectFlag = readonly [path: string, isSelected: boolean];

/** The flagged paths of the schema, of its subdocuments and of the discriminators of either. A path may come twice. */
export function selectFlagsOf(schema: Schema, prefix = '', parents: readonly Schema[] = []): SelectFlag[] {
  // A schema that contains itself has endless paths. Mongoose too stops at the first repeat.
  if (parents.includes(schema)) return [];
  const below = (inner: Schema, path: string) => selectFlagsOf(inner, path, [...parents, schema]);
  const own = Object.entries(schema.paths as Record<string, TypeInternals>).flatMap(([name, type]): SelectFlag[] => {
    // No projection can reach into every value of a map.
    if (name.includes('$*')) return [];
    const flag = type.selected ?? (type.embeddedSchemaType ?? type.caster)?.selected;
    const inner = type.schema ? below(type.schema, `${prefix}${name}.`) : [];
    return flag === undefined ? inner : [[prefix + name, flag], ...inner];
  });
  return [...own, ...Object.values(schema.discriminators ?? {}).flatMap((each) => below(each, prefix))];
}
