import { z } from 'zod';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** In a setting's name, this stands for a place in a list, or a key of the operator's choice. */
export const ANY = '*';

/** The path of every setting and section that a schema allows. */
export function settingPaths(schema: z.ZodType): string[][] {
  return pathsIn(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), []);
}

function pathsIn(schema: unknown, path: string[]): string[][] {
  if (typeof schema !== 'object' || schema === null) return [];
  const { properties = {}, items, additionalProperties, anyOf = [], oneOf = [] } = schema as JsonSchema;
  return [
    ...Object.entries(properties).flatMap(([key, inner]) => [[...path, key], ...pathsIn(inner, [...path, key])]),
    ...[items, additionalProperties].flatMap((inner) => pathsIn(inner, [...path, ANY])),
    ...[...anyOf, ...oneOf].flatMap((choice) => pathsIn(choice, path)),
  ];
}

/** Such as `sites[0].url`. */
export function nameOf(path: readonly PropertyKey[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}
