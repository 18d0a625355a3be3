import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { compare } from './compare';
import { format, parse } from './listing';
import { Shapes } from './shapes';

it('the build has the public surface that compatibility/surface.txt lists', () => {
  const program = join(__dirname, '../../../../dist/apps/e2e/src/surface/main.js');
  const { status, stdout, stderr } = spawnSync(process.execPath, [program, '--check'], { encoding: 'utf8' });
  if (status !== 0) throw new Error(stdout + stderr);
});

// prettier-ignore
it.each([
  ['adds', '', 'command midwatch new\nargument midwatch new 1: text'],
  ['breaks', 'command midwatch run', ''],
  ['adds', 'command midwatch run', 'command midwatch run\nflag midwatch run --fast: bare | absent'],
  ['breaks', 'command midwatch run', 'command midwatch run\nargument midwatch run 1: text'],
  ['breaks', 'exit any usage: 64', 'exit any usage: 2'],
  ['adds', 'route GET /a (role): admin', 'route GET /a (role): read'],
  ['breaks', 'route GET /a (role): none', 'route GET /a (role): read'],
  ['adds', 'request A: object', 'request A: object\nrequest A.b: string | absent\nrequest A.b (maxLength): 9'],
  ['breaks', 'request A: object', 'request A: object\nrequest A.b: string'],
  ['adds', 'request A.b: "x"', 'request A.b: string | null'],
  ['breaks', 'request A.b: string | absent', 'request A.b: string'],
  ['adds', 'file a.b (maximum): 5', 'file a.b (maximum): 10'],
  ['adds', 'file a.b (maximum): 5', ''],
  ['breaks', 'file a.b (minimum): 5', 'file a.b (minimum): 10'],
  ['breaks', 'file a.b: number', 'file a.b: number\nfile a.b (maximum): 5'],
  ['breaks', 'file a.b (default): 5', 'file a.b (default): 6'],
  ['adds', 'reply A: object', 'reply A: object\nreply A.b: string'],
  ['adds', 'reply A.b: "x" | null', 'reply A.b: "x" | "y"'],
  ['breaks', 'reply A.b: string', 'reply A.b: string | null'],
  ['adds', '', 'event a.done: object\nevent a.done.by: string'],
  ['breaks', 'event a.done: object', 'event a.done: object\nevent a.done.by: string'],
  ['breaks', 'event a.done.by: string | null', 'event a.done.by: string'],
  ['breaks', 'event a.done.by: string', 'event a.done.by: string | absent'],
  ['adds', 'export f: void', 'export f: void\nparameter f 1: string | absent'],
  ['breaks', 'export f: void', 'export f: void\nparameter f 1: string'],
  ['breaks', 'variable MIDWATCH_A', 'variable MIDWATCH_B'],
])('it %s to go from %j to %j', (verdict, before, after) => {
  const changes = compare(parse(before), parse(after));
  expect(changes).not.toEqual([]);
  expect(changes.some(({ breaks }) => breaks) ? 'breaks' : 'adds').toBe(verdict);
});

it('lists a shape a field to a line, through unions, lists and references', () => {
  const object = (properties, ...required) => ({ type: 'object', properties, required });
  const node = object({ children: { type: 'array', items: { $ref: '#/definitions/Node' }, maxItems: 3 } }, 'children');
  const listing = new Map();
  new Shapes(listing, 'request', { Node: node }).list('A', {
    anyOf: [
      object({ kind: { const: 'tree' }, root: { $ref: '#/definitions/Node' } }, 'kind'),
      object({ x: { type: 'number' } }, 'x'),
      object({ y: { enum: ['b', 'a'] } }, 'y'),
    ],
  });
  expect(format(listing).split('\n').slice(1, -1)).toEqual([
    'request A: object',
    'request A.x: number | absent',
    'request A.y: "a" | "b" | absent',
    'request A[kind=tree]: object',
    'request A[kind=tree].kind: "tree"',
    'request A[kind=tree].root: Node | absent',
    'request Node: object',
    'request Node.children: array',
    'request Node.children (maxItems): 3',
    'request Node.children[]: Node',
  ]);
});
