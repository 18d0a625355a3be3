import { createGenerator, type Definition } from 'ts-json-schema-generator';

/** The published description of the feed: CloudEvents' envelope, and each type's `data`. An import checks against it too. */
export function eventSchema(): Definition {
  // Later versions add fields, so unknown ones pass.
  const generator = createGenerator({
    path: 'libs/contracts/src/events.ts',
    skipTypeCheck: true,
    additionalProperties: true,
  });
  const { $schema, definitions = {} } = generator.createSchema('EventData');
  const envelope = generator.createSchema('CloudEvent').definitions?.CloudEvent as Definition;
  const types = Object.keys((definitions.EventData as Definition).properties ?? {}).sort();
  return {
    $schema,
    title: 'A Midwatch event',
    ...envelope,
    description:
      'One event of the feed, as CloudEvents 1.0. definitions.EventData has the data of each type. ' +
      "A type that is not there is another system's, or a later version's, and may have any data.",
    allOf: types.map((type) => ({
      if: { properties: { type: { const: type } } },
      then: { properties: { data: { $ref: `#/definitions/EventData/properties/${type}` } } },
    })),
    definitions,
  };
}
