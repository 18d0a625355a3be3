import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  eventually,
  HAS_BROWSER,
  HOLD,
  launchBrowser,
  openDashboard,
  PHONE,
  report,
  startProvider,
  startReceiver,
  startUp,
} from '#libs/testing';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
let up, client, browser, provider, pager;

(HAS_BROWSER ? describe : describe.skip)('runners in the dashboard', () => {
  beforeAll(async () => {
    [provider, pager] = await Promise.all([startProvider('anthropic', { text: MARKUP }), startReceiver()]);
    const env = { ANTHROPIC_BASE_URL: provider.url, ANTHROPIC_API_KEY: provider.key };
    [up, browser] = await Promise.all([startUp({ env }), launchBrowser()]);
    client = up.client;
  });
  afterAll(() => Promise.all([browser?.close(), up?.stop(), provider?.stop(), pager?.stop()]));

  it('makes a runner in the form, runs it while its output arrives, rates the run and pauses the runner', async () => {
    const { page, audit } = await openDashboard(browser, up);
    const button = (name) => page.getByRole('button', { name, exact: true });
    await audit();
    await page.getByRole('link', { name: 'New runner' }).click();
    await page.getByLabel('Name', { exact: true }).fill('nightly');
    await page.getByLabel('Command', { exact: true }).fill(`echo first line; ${HOLD}; echo last line`);
    await page.getByLabel('Working folder').fill(client.dir);
    const schedule = page.getByLabel('Schedule');
    await schedule.fill('0 25 * * *');
    await button('Save').click();
    await page.locator('[aria-invalid="true"]:focus').waitFor();
    expect(await schedule.getAttribute('aria-invalid')).toBe('true');
    expect(await page.locator('.field-error').innerText()).toMatch(/hour/);
    await audit();

    await schedule.fill('0 6 29 2 *');
    await page.keyboard.press('Enter');
    await button('Run now: nightly').click();
    const output = page.getByRole('group', { name: 'Output' });
    await output.getByText('first line').waitFor();
    expect(await output.innerText()).not.toContain('last line');
    const id = page.url().split('/').at(-1);
    client.release(id);
    await output.getByText('last line').waitFor();

    await button('Rate down').click();
    await page.getByRole('button', { name: 'Rate down', pressed: true }).waitFor();
    expect(await client.run(id)).toMatchObject({ status: 'succeeded', rating: 'down' });
    await button('Rate down').click();
    await page.getByRole('button', { name: 'Rate down', pressed: false }).waitFor();

    await button('Run again').click();
    await button('Cancel').click();
    await page.locator('.page-head').getByText('cancelled').waitFor();

    await page.getByRole('link', { name: 'Runners' }).click();
    await button('Pause nightly').click();
    await button('Resume nightly').waitFor();
    expect(await client.runner('nightly')).toMatchObject({ state: 'paused', definition: { schedule: '0 6 29 2 *' } });
    await page.close();
  });

  it("reaches Acknowledge in one tap from a page's link, and unfreezes by keyboard", async () => {
    const entrypoint = report({ error: { class: 'state', symptom: 'duplicate rows' } });
    await client.save(
      { channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } } },
      { runner: 'ledger', entrypoint, alerts: { page: 'pager' } },
    );
    await client.finish('ledger');
    const link = await eventually(() => /LOG +(\S+)/.exec(pager.deliveries[0].body.text)[1]);
    const { page, go, audit } = await openDashboard(browser, up, { viewport: PHONE, colorScheme: 'dark' });
    await go(link.slice(up.url.length));
    const acknowledge = page.getByRole('button', { name: 'Acknowledge' });
    const { y, height } = await acknowledge.boundingBox();
    expect(y + height).toBeLessThan((await page.getByRole('navigation', { name: 'Main' }).boundingBox()).y);
    await acknowledge.click();
    await acknowledge.waitFor({ state: 'detached' });
    expect(await client.incidents()).toMatchObject([{ subject: 'ledger', status: 'acknowledged' }]);
    await audit();

    await go('/runners/ledger');
    await page.getByText('are frozen').waitFor();
    const press = async (name) => {
      const isFocused = async () => (await page.evaluate('document.activeElement.textContent')) === name;
      for (let tabs = 0; !(await isFocused()); tabs++) {
        expect(tabs).toBeLessThan(20);
        await page.keyboard.press('Tab');
      }
      await page.keyboard.press('Enter');
    };
    await press('Unfreeze');
    await page.getByRole('dialog').waitFor();
    await press('Unfreeze');
    await page.getByText('are frozen').waitFor({ state: 'detached' });
    expect((await client.runner('ledger')).state).toBe('active');
    await page.close();
  });

  it('shows markup as text, and a reader no action', async () => {
    mkdirSync(join(client.dir, 'writer'));
    writeFileSync(join(client.dir, 'writer/SKILL.md'), '---\nname: writer\ndescription: Writes.\n---\nWrite.\n');
    writeFileSync(join(client.dir, 'writer.yaml'), 'runner: writer\nskill: ./writer\n');
    expect(await up.cli('apply', join(client.dir, 'writer.yaml'))).toMatchObject({ code: 0 });
    const staged = { target: 'insight', title: MARKUP, body: MARKUP };
    await client.save({
      runner: 'hostile',
      title: MARKUP,
      entrypoint: `echo '${MARKUP}'; ${report({ summary: MARKUP }, { output: staged })}`,
      outputs: [{ target: 'insight' }],
      chain: { on_error: ['writer'] },
    });
    const runs = await Promise.all(['hostile', 'hostile', 'writer'].map((name) => client.finish(name)));

    const places = {
      '/': ['To review'],
      '/runners': [],
      '/runners/hostile': ['Recent runs'],
      '/runners/hostile/revisions': ['Revision 1'],
      [`/runs/${runs[0].run_id}`]: ['Summary', 'Outputs', 'Output'],
      [`/runs/${runs[2].run_id}`]: ['Transcript'],
    };
    const { page, go, audit } = await openDashboard(browser, up, { role: 'read', viewport: PHONE });
    const main = page.getByRole('main');
    for (const [path, cards] of Object.entries(places)) {
      await go(path);
      for (const place of [main, ...cards.map((name) => page.getByRole('region', { name, exact: true }))]) {
        await place.getByText(MARKUP).first().waitFor();
      }
      expect(await main.locator('img, b, button, .button').count()).toBe(0);
      await audit();
    }
    await go('/runners/hostile/edit');
    await page.getByText('Only an admin').waitFor();
    await page.close();
  });

  it("keeps the keys that have no field, and drops only those that a runner's new kind cannot have", async () => {
    mkdirSync(join(client.dir, 'drafter'));
    writeFileSync(join(client.dir, 'drafter/SKILL.md'), '---\nname: drafter\ndescription: Drafts.\n---\nDraft.\n');
    const keys = 'tools: [scripts]\nenv: { MODE: slow }\nretries: 2\non: [a.b, c.d]\noutputs: [insight]';
    writeFileSync(join(client.dir, 'drafter.yaml'), `runner: drafter\nskill: ./drafter\n${keys}\n`);
    expect(await up.cli('apply', join(client.dir, 'drafter.yaml'))).toMatchObject({ code: 0 });
    const { definition } = await client.runner('drafter');
    const { page, go } = await openDashboard(browser, up);
    await go('/runners/drafter');
    const edit = async (kinds, label, text) => {
      await page.getByRole('link', { name: 'Edit' }).click();
      for (const kind of kinds) await page.getByLabel('It runs').selectOption(kind);
      await page.getByLabel(label, { exact: true }).fill(text);
      await page.getByRole('button', { name: 'Save' }).click();
      await page.getByRole('link', { name: 'Edit' }).waitFor();
      return (await client.runner('drafter')).definition;
    };

    const titled = await edit(['builtin', 'external', 'skill'], 'Title', 'Drafts');
    expect(titled).toEqual({ ...definition, title: 'Drafts' });
    const { skill, tools, guardrails, prompt_version, ...shared } = titled;
    expect(await edit(['entrypoint'], 'Command', 'true')).toEqual({ ...shared, entrypoint: 'true' });
    expect(await edit(['external'], 'Period', '1d')).toMatchObject({ title: 'Drafts', external: true, period: 86_400 });
    await page.close();
  });

  it("makes a built-in with each fault at its field, and shows the save's warnings on the runner", async () => {
    const { page, go } = await openDashboard(browser, up, { viewport: PHONE });
    const save = () => page.getByRole('button', { name: 'Save' }).click();
    const faultOf = (label) => page.locator('.field', { hasText: label }).locator('.field-error').innerText();
    await go('/new/runner');
    await page.getByLabel('Name', { exact: true }).fill('warmer');
    await page.getByLabel('It runs').selectOption('builtin');
    await page.getByLabel('Built-in', { exact: true }).selectOption('http');
    await page.getByLabel('Its settings').fill('{url');
    await page.getByLabel('Slack').check();
    await save();
    expect(await faultOf('Its settings')).toMatch(/not valid JSON/);
    expect(await faultOf('Slack channel')).toMatch(/channel/);

    await page.getByLabel('Its settings').fill(JSON.stringify({ url: `${up.url}/health` }));
    await page.getByLabel('Slack', { exact: true }).uncheck();
    await save();
    await page.locator('.callout.warn', { hasText: 'reach only the local outbox' }).waitFor();
    expect(await page.locator('.toast.failure').count()).toBe(0);
    expect((await client.finish('warmer')).status).toBe('succeeded');
    await page.close();
  });

  it('loads little, asks no more with 1,000 runners than with a few, and draws only what is in sight', async () => {
    const firstView = async (path) => {
      const { page, go } = await openDashboard(browser, up);
      const asked = new Set();
      const bodies = [];
      await page.goto('about:blank');
      // Routing turns the cache off.
      await page.route('**/*', (route) => route.continue());
      // Requests, since the view does not wait for every answer.
      page.on('request', (request) => request.url().includes('/api/') && asked.add(request.url()));
      page.on('response', (reply) => reply.url().includes('/api/') || bodies.push(reply.body()));
      await go(path);
      const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
      return { page, go, asked: [...asked].sort(), bytes };
    };
    const few = await firstView('/');
    await few.page.close();
    expect(few.bytes).toBeGreaterThan(50_000);
    expect(few.bytes).toBeLessThan(250_000);

    const many = Array.from({ length: 999 }, (_, index) => ({ runner: `zz-${1000 + index}`, builtin: 'noop' }));
    await client.save(...many, { runner: 'talker', entrypoint: 'seq -f "line %g of a long log, padded out" 130000' });
    const { run_id } = await client.finish('talker');
    const { page, go, asked } = await firstView('/');
    expect(asked).toEqual(few.asked);

    // With no feed, nothing but a row could ask for the strips again.
    await page.route('**/events/stream*', (route) => route.abort());
    await go('/runners');
    const strip = page.getByRole('row', { name: /^talker/ }).getByRole('img');
    await strip.waitFor();
    const later = [];
    page.on('request', (request) => later.push(request.url()));
    await eventually(async () => {
      await page.keyboard.press('End');
      expect(await page.getByRole('link', { name: 'zz-1998' }).count()).toBe(1);
    });
    expect(await page.getByRole('row').count()).toBeLessThan(80);
    await page.evaluate('scrollTo(0, 0)');
    await strip.waitFor();
    expect(later.filter((url) => url.includes('talker'))).toEqual([]);

    await go(`/runs/${run_id}`);
    const output = page.getByRole('group', { name: 'Output' });
    await output.getByText('line 130000 of').waitFor();
    expect((await output.innerText()).length).toBeLessThan(50_000);
    await output.press('Home');
    await output.getByText('line 1 of').waitFor();
    await page.close();
  });
});
