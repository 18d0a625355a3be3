import Ajv from 'ajv';
import fc from 'fast-check';
import { parse } from 'yaml';
import { checkDocument, runbookSchema, runbookWarnings } from '.';

const FILE = '/jobs/runbook.yaml';
const fits = new Ajv({ strictTypes: false }).compile(runbookSchema());
const skill = { runner: 'audit', skill: './seo' };
const command = { runner: 'sync', entrypoint: 'true' };

const friendly = parse(`
runner: audit
skill: seo/SKILL.md
model: Anthropic/claude-x
fallback_model: openai/gpt-x
env_file: .env
tools:
  http: [Example.ORG, "https://api.example.org:8443/", { host: "[::1]:80", methods: post }]
  sql: { database: "\${DB}", tables: pages }
  mcp: { docs: node docs.js --quiet, far: "https://mcp.example.org/" }
  scripts: true
guardrails: { max_iterations: 3 }
outputs: [work_item, { target: slack, channel: "#log" }]
on: work_item.created
chain: { on_complete: Report }
`);

it("reads the friendly forms of a skill's keys, and gives a normal form that is its own", () => {
  const { definition } = checkDocument(friendly, FILE);
  expect(definition).toMatchObject({
    skill: '/jobs/seo',
    model: 'anthropic/claude-x',
    cwd: '/jobs',
    env_file: '/jobs/.env',
    tools: {
      http: [{ host: 'example.org' }, { host: 'api.example.org:8443' }, { host: '[::1]:80', methods: ['POST'] }],
      sql: { tables: ['pages'] },
      mcp: { docs: { command: ['node', 'docs.js', '--quiet'] }, far: { url: 'https://mcp.example.org/' } },
    },
    guardrails: { max_tokens: 128_000, max_iterations: 3 },
    outputs: [{ target: 'work_item' }, { target: 'slack', channel: '#log' }],
    on: [{ event: 'work_item.created' }],
    chain: { on_complete: ['report'] },
  });
  expect(checkDocument(definition, undefined).definition).toStrictEqual(definition);
  expect([fits(friendly), fits(definition)]).toEqual([true, true]);
});

it('takes tools as a list, and a pinned skill with no folder', () => {
  const body = { runner: 'audit', skill: 'SEO@2', tools: ['read_outputs', { http: 'example.org' }] };
  expect(checkDocument(body, undefined).definition).toMatchObject({
    skill: 'seo@2',
    tools: { read_outputs: true, http: [{ host: 'example.org' }] },
    guardrails: { max_tokens: 128_000, max_iterations: 10 },
  });
});

it('reads roles and prices', () => {
  const body = { roles: { analyst: 'openai/mine' }, prices: { 'openai/mine': { input: '0.30', output: 0 } } };
  expect(checkDocument(body, FILE).settings).toEqual({
    roles: { analyst: { model: 'openai/mine' } },
    prices: { 'openai/mine': { input: 0.3, output: 0 } },
  });
});

it.each([
  [{ ...skill, entrypoint: 'true' }, 'skill', 'not both'],
  [{ ...skill, skill: 'seo@latest' }, 'skill', 'with a number'],
  [{ ...skill, model: 'claude-x' }, 'model', 'anthropic/MODEL'],
  [{ ...skill, meter: 'openai' }, 'meter', 'always metered'],
  [{ ...skill, tools: { http: '*.example.org' } }, 'tools.http.host', 'wildcard'],
  [{ ...skill, tools: { http: ['example.org/api'] } }, 'tools.http.0.host', 'no path'],
  [{ ...skill, tools: { http: ['a.example', 'A.example'] } }, 'tools.http.1.host', 'earlier item'],
  [{ ...skill, tools: { sql: { tables: 'pages' } } }, 'tools.sql', 'state_store'],
  [{ ...skill, tools: { sql: { database: '${DB}', tables: ['*'] } } }, 'tools.sql.tables.0', 'schema.table'],
  [{ ...skill, tools: { mcp: { a: { command: 'node "a b.js"' } } } }, 'tools.mcp.a.command', 'No shell'],
  [{ ...skill, tools: { mcp: { a: { command: 'a', url: 'http://a/' } } } }, 'tools.mcp.a.url', 'Only one'],
  [{ ...skill, tools: ['script'] }, 'tools.script', '"scripts"'],
  [{ ...skill, guardrails: { max_iterations: 0 } }, 'guardrails.max_iterations', 'from 1'],
  [{ ...command, model: 'openai/x' }, 'model', 'Only a skill'],
  [{ ...command, base_url: 'http://127.0.0.1:9/' }, 'base_url', 'Add "meter"'],
  [{ ...command, meter: ['gemini'] }, 'meter.0', 'anthropic, openai'],
  [{ ...command, with: {} }, 'with', 'Only a built-in'],
  [{ runner: 'call', builtin: 'http' }, 'with.url', 'missing'],
  [{ ...command, outputs: ['insight', 'insight'] }, 'outputs.1.target', 'earlier item'],
  [{ ...command, outputs: ['slack'] }, 'outputs.0', '"channel", "url"'],
  [{ ...command, outputs: [{ target: 'insight', channel: 'x' }] }, 'outputs.0.channel', 'no such key'],
  [{ ...command, outputs: [{ target: 'fibery_task', url: 'https://a/', type: 'A/B' }] }, 'outputs.0.token', 'token'],
  [{ ...command, on: ['runner.*'] }, 'on.0.event', 'no wildcard'],
  [{ ...command, on: ['event.matched'] }, 'on.0.event', 'own records'],
  [{ ...command, on: [{ event: 'a.b', filter: { order: { paid: true } } }] }, 'on.0.filter.order', 'dots'],
  [{ ...command, true: ['a.b'] }, 'true', '"on"'],
  [{ ...command, chain: { on_success: 'a' } }, 'chain.on_success', '"on_complete"'],
  [{ runner: 'far', external: true, period: '1d', on: 'a.b' }, 'on', 'does not start'],
  [{ prices: { mine: { input: 1, output: 1 } } }, 'prices.mine', 'provider'],
  [{ prices: { 'openai/a': { input: '0,3', output: 1 } } }, 'prices.openai/a.input', 'no comma'],
])('refuses what cannot work (%#)', (body, field, words) => {
  const { faults } = checkDocument(body, FILE);
  expect(faults).toMatchObject([{ field }]);
  expect(`${faults[0].message} ${faults[0].fix}`).toContain(words);
});

it('gives a verdict on any JSON under these keys, and what it accepts is stable', () => {
  const bodies = fc
    .oneof(fc.jsonValue({ maxDepth: 2 }), fc.webUrl())
    .chain((value) =>
      fc.constantFrom(
        ...Object.keys(friendly).map((key) => ({ ...friendly, [key]: value })),
        ...['http', 'sql', 'mcp'].map((key) => ({ ...skill, tools: { [key]: value } })),
        { ...skill, tools: { mcp: { a: { command: value } } } },
        { ...command, on: { event: 'a.b', filter: value } },
        { roles: value },
        { prices: value },
      ),
    );
  const holds = fc.property(bodies, (body) => {
    const checked = checkDocument(body, FILE);
    if (checked.kind === 'faulty') expect(checked.faults[0].fix).toMatch(/\w/);
    else expect(checkDocument(checked.definition ?? checked.settings, FILE)).toEqual(checked);
  });
  fc.assert(holds, { seed: 4, numRuns: 500 });
});

it.each([
  [{ ...command, budget: { per_run_usd: 1 } }, [expect.stringContaining('without a meter')]],
  [{ ...command, budget: { per_run_usd: 1 }, meter: 'openai' }, []],
  [{ ...skill, budget: { per_run_usd: 1 } }, []],
  [{ ...command, autonomy: 'manual', schedule: '@daily' }, [expect.stringContaining('"schedule" starts nothing')]],
])('warns of keys that do less than they seem to (%#)', (body, warnings) => {
  expect(runbookWarnings(checkDocument(body, FILE).definition, 0)).toEqual(warnings);
});
