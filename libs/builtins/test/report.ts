// Prints the figures of docs/builtins.md. Seeds below 1000 are for tuning and tests, and these only for the report.
import { dedupeAccuracy, recurringAccuracy } from './accuracy';

console.table(recurringAccuracy(1000, 100));
console.table({ dedupe: dedupeAccuracy(1000, 100_000) });
