// Takes the README's picture: the overview, once the examples of `npm start` have run. Usage: screenshot.js FILE
import assert from 'node:assert';
import { eventually, launchBrowser, openDashboard, startUp } from '#libs/testing';

const EXAMPLES = ['invoice-reconciler', 'subscriptions', 'silent-failure'].map((name) => `examples/${name}`);

async function main(path: string): Promise<void> {
  const up = await startUp({ paths: EXAMPLES });
  const browser = await launchBrowser();
  try {
    const { page, audit } = await openDashboard(browser, up, { viewport: { width: 1280, height: 780 } });
    const card = (name: string): Promise<string> => page.getByRole('region', { name }).innerText();
    await eventually(async () => {
      assert.match(await card('Open incidents'), /order-export.*No work produced/s);
      assert.match(await card('To review'), /Review 8 outputs/);
    });
    await audit();
    await page.screenshot({ path });
  } finally {
    await Promise.all([browser.close(), up.stop()]);
  }
}

void main(process.argv[2] ?? 'docs/dashboard.png');
