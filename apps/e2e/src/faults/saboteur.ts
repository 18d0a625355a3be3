// Loaded into the services of a sabotaged seed. It plants the bug that SABOTAGE names.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { Module } from 'node:module';
import { join } from 'node:path';
import type { Guarantee } from './checker';
import { BUGS } from './sabotage';

type Compile = (this: Module, source: string, file: string, ...rest: unknown[]) => unknown;

const { file, sound, broken } = BUGS[process.env.SABOTAGE as Guarantee];
const victim = join(__dirname, '../../../..', file);
assert(readFileSync(victim, 'utf8').includes(sound), `${file} no longer has \`${sound}\`. Mend sabotage.ts.`);

const loader = Module.prototype as unknown as { _compile: Compile };
const { _compile: compile } = loader;
loader._compile = function (source, loading, ...rest) {
  return compile.call(this, loading === victim ? source.replace(sound, broken) : source, loading, ...rest);
};
