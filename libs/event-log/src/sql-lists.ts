// Bulk parameters travel as one string of lines. The driver's array literals escape every quote in JSON, at both
// ends, and neither JSON text nor an id ever holds a line break.

/** The value of a parameter that `textArray` reads. An empty string stands for null. */
export function lines(values: readonly (string | number)[]): string {
  // The last break keeps a list of one null apart from an empty list.
  return [...values, ''].join('\n');
}

/** SQL that reads parameter `$number` as an array. */
export function textArray(number: number, type = 'text'): string {
  return `trim_array(string_to_array($${number}, E'\\n', ''), sign(octet_length($${number}))::integer)::${type}[]`;
}
