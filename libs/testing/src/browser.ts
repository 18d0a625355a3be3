import assert from 'node:assert';
import type { AxeResults } from 'axe-core';
import type { Browser, Page } from 'playwright-core';
import which from 'which';
import type { Role } from '#libs/contracts';
import { Client } from '#libs/client';

const executablePath = which.sync('chromium', { nothrow: true });
const QUIET = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

/** In CI a missing browser fails the tests that need it. Anywhere else they are skipped. */
export const HAS_BROWSER = executablePath !== null || Boolean(process.env.CI);
export const PHONE = { width: 390, height: 844 };
export const DESK = { width: 1440, height: 900 };

interface TabOptions {
  /** Default: the owner. */
  role?: Role;
  viewport?: typeof DESK;
  colorScheme?: 'light' | 'dark';
  /** Where a reverse proxy serves it. */
  base?: string;
}

interface Tab {
  page: Page;
  /** Loads a view, and waits until it has its data. */
  go: (path: string) => Promise<void>;
  /** Fails on a script's error, a breach of the content security policy, a serious axe fault or sideways scrolling. */
  audit: () => Promise<void>;
}

export async function launchBrowser(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: executablePath ?? 'chromium', args: QUIET });
}

/** A tab with its own cookies, logged in by a link. */
export async function openDashboard(
  browser: Browser,
  { url, client }: { url: string; client: Client },
  { role, viewport = DESK, colorScheme = 'light', base = url }: TabOptions = {},
): Promise<Tab> {
  const holder = role ? new Client({ url, token: (await client.createToken({ role, name: role })).token }) : client;
  const page = await browser.newPage({ viewport, colorScheme, locale: 'en-GB', timezoneId: 'UTC' });
  page.setDefaultTimeout(60_000);
  const complaints: string[] = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && complaints.push(line.text()));
  page.on('request', (request) => request.url().startsWith(base) || complaints.push(`It loaded ${request.url()}`));

  const settled = async (): Promise<void> => {
    await page.locator('.page h1').waitFor();
    await page.locator('.loading').first().waitFor({ state: 'detached' });
  };
  await page.goto(`${base}/login${new URL((await holder.loginLink()).url).hash}`);
  await settled();
  return {
    page,
    go: (path) => page.goto(base + path).then(settled),
    async audit() {
      await settled();
      const overflow = await page.evaluate<number>('document.documentElement.scrollWidth - innerWidth');
      const faults = [...complaints, ...(await axeFaults(page)), ...(overflow > 0 ? ['It scrolls sideways.'] : [])];
      assert.deepEqual(faults, [], `${page.url()}:\n${faults.join('\n')}`);
    },
  };
}

async function axeFaults(page: Page): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate((await import('axe-core')).source);
  const { violations } = await page.evaluate<AxeResults>('axe.run({ resultTypes: ["violations"] })');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ help, nodes }) => nodes.map(({ html }) => `${help}: ${html}`));
}
